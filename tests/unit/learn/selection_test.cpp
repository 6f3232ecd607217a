// The ensemble's weights, and the decision threshold.
#include "helpers.hpp"

#include <numeric>

namespace rt::learn::test {
namespace {

std::vector<const Predictions*> pointers_to(const std::vector<Predictions>& all) {
  std::vector<const Predictions*> pointers;
  pointers.reserve(all.size());
  for (const Predictions& one : all) pointers.push_back(&one);
  return pointers;
}

/// Labels that are 1 as often as their probability says, and predictions that say `scale` times that.
struct Coins {
  std::vector<double> labels;
  Predictions predictions{2};

  Coins(int rows, double scale, unsigned seed) {
    std::mt19937 random(seed);
    for (int row = 0; row < rows; ++row) {
      const double chance = static_cast<double>(random() % 1000) / 1000;
      labels.push_back(static_cast<double>(random() % 1000) / 1000 < chance ? 1 : 0);
      predictions.values.insert(predictions.values.end(), {1 - chance * scale, chance * scale});
    }
  }
};

TEST_CASE("models whose errors cancel share the weight, and a useless one gets none") {
  const std::vector<double> labels{1, 2, 3, 4};
  const std::vector<Predictions> models{{1, {2, 3, 4, 5}}, {1, {90, -70, 90, 0}}, {1, {-2, -1, 0, 1}}};
  const std::vector<double> weights = select_weights({Metric::rmse, labels}, pointers_to(models));
  CHECK(weights == std::vector{0.75, 0.0, 0.25});
  CHECK(blend(pointers_to(models), weights).values == labels);
  CHECK(select_weights({Metric::rmse, labels}, pointers_to(models), [] { return true; }) ==
        std::vector{1.0, 0.0, 0.0});
}

TEST_CASE("the rows' weights decide between models") {
  const std::vector<double> labels{0, 1};
  const std::vector<Predictions> models{{2, {1, 0, 1, 0}}, {2, {0, 1, 0, 1}}};
  CHECK(select_weights({Metric::accuracy, labels, std::vector{3.F, 1.F}}, pointers_to(models))[0] == 0.75);
  CHECK(select_weights({Metric::f1, labels, std::vector{1.F, 3.F}}, pointers_to(models))[1] == 1);
}

TEST_CASE("for accuracy, good probabilities outweigh a lucky right answer") {
  const std::vector<double> labels{0, 0, 0, 0, 0};
  const std::vector<Predictions> models{{2, {.51, .49, .51, .49, .51, .49, .51, .49, .51, .49}},
                                        {2, {1, 0, 1, 0, 1, 0, 1, 0, .45, .55}}};
  CHECK(select_weights({Metric::accuracy, labels}, pointers_to(models))[1] > 0.7);
}

TEST_CASE("by any other metric, the ensemble is at least as good as its best model") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    constexpr int rows = 200;
    const Coins truth(rows, 1, seed);
    const std::vector<Predictions> models{Coins(rows, 0.7, seed).predictions,
                                          Coins(rows, 1, seed + 99).predictions,
                                          Coins(rows, 0.9, seed).predictions};
    const Goal goal{static_cast<Metric>(1 + seed % 5), truth.labels};
    const std::vector<double> weights = select_weights(goal, pointers_to(models));
    CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == doctest::Approx(1));
    for (const Predictions& model : models)
      CHECK(goal.merit(blend(pointers_to(models), weights)) >= goal.merit(model) - 1e-12);
  }
}

TEST_CASE("the threshold moves to where the classes part, for metrics that score a decision") {
  const Coins shy(20'000, 0.4, 1);
  const Goal goal{Metric::accuracy, shy.labels};
  const double threshold = tune_threshold(goal, shy.predictions);
  CHECK(std::abs(threshold - 0.2) < 0.025);
  CHECK(score_at(goal, shy.predictions, threshold) > goal.score(shy.predictions) + 0.2);
  CHECK(tune_threshold({Metric::f1, shy.labels}, shy.predictions) < threshold);
  CHECK(tune_threshold({Metric::log_loss, shy.labels}, shy.predictions) == even_threshold);
  const Coins rare(5000, 0.004, 1);
  CHECK(std::abs(tune_threshold({Metric::balanced_accuracy, rare.labels}, rare.predictions) - 0.002) <
        0.0011);
}

TEST_CASE("a threshold that only fits noise is mostly not taken") {
  int moved = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Coins fair(1000, 1, seed);
    moved += tune_threshold({Metric::accuracy, fair.labels}, fair.predictions) == even_threshold ? 0 : 1;
  }
  CHECK(moved < 15);
}

}  // namespace
}  // namespace rt::learn::test
