#include "schedule.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "bundles.hpp"

namespace rt::bagging {
namespace {

constexpr int folds = 8;
constexpr uint32_t rows = 800;
constexpr int64_t gib = int64_t{1} << 30;

/// A made-up model: its folds take `seconds`, and miss each label by `noise` times a random number. Models of
/// one `kind` draw the same numbers.
struct Made {
  std::string name;
  double seconds;
  double noise = 1;
  unsigned kind = 0;
};

/// Plays a schedule on a clock of its own. A fold takes its seconds, or its allowance if that is less.
struct Play {
  std::vector<double> labels = std::vector<double>(rows);
  std::vector<Entrant> entrants;
  std::vector<std::string> started;
  double end = 0;

  Play(const std::vector<Made>& models, int cpus, double limit = HUGE_VAL) {
    for (const Made& model : models) enter(model);
    const std::vector<Node> nodes{{"n", {.cpus = cpus}}};
    Schedule schedule(entrants, {learn::Metric::rmse, labels}, std::isfinite(limit));
    std::multimap<double, std::pair<Entrant*, learn::FoldResult>> running;
    while (true) {
      for (Entrant* next = nullptr; std::ssize(running) < cpus && limit - end > 0.1 &&
                                    (next = schedule.next(limit - end, nodes)) != nullptr;) {
        const double seconds =
            std::min(models[next->learner].seconds, schedule.allowance(*next, limit - end, nodes));
        running.emplace(end + seconds, std::pair(next, learn::FoldResult{.fold = next->waiting.front().fold,
                                                                         .seconds = seconds}));
        next->waiting.pop_front();
        started.push_back(next->name);
      }
      if (running.empty()) return;
      auto done = running.extract(running.begin());
      end = done.key();
      finish(*done.mapped().first, models[done.mapped().first->learner], std::move(done.mapped().second));
      schedule.review();
    }
  }

  void enter(const Made& model) {
    Entrant entrant{.name = model.name,
                    .learner = entrants.size(),
                    .identity = model.name + "\n",
                    .estimated_seconds = model.seconds,
                    .folds = folds};
    entrant.waiting.resize(folds, {.bundle = {.cpus = 1}});
    for (uint32_t row = 0; row < rows; ++row) entrant.waiting[row % folds].fold.held_out.push_back(row);
    entrants.push_back(std::move(entrant));
  }

  static void finish(Entrant& entrant, const Made& model, learn::FoldResult result) {
    std::mt19937 random(model.kind);
    learn::Predictions all;
    for (uint32_t row = 0; row < rows; ++row)
      all.values.push_back(model.noise * (static_cast<double>(random() % 201) - 100));
    for (const uint32_t row : result.fold.held_out) result.predictions.values.push_back(all.values[row]);
    entrant.results.push_back(std::move(result));
    if (entrant.is_complete()) entrant.out_of_fold = all;
  }
};

TEST_CASE("with no limit the longest folds go first, and no core is idle until the end") {
  const Play play({{"Quick", 1}, {"Slow", 9}, {"Middle", 2}}, 3);
  CHECK(play.started.front() == "Slow");
  CHECK(play.started[folds] == "Middle");
  CHECK(play.started.back() == "Quick");
  CHECK(play.end == folds * (1 + 9 + 2) / 3);
}

TEST_CASE(
    "under a limit LightGBM leads, and time goes to the model that helps and not to a quicker one that does "
    "not") {
  const Play play({{"Copycat", 1.5, 2, 0}, {"Helper", 2, 1, 1}, {"LightGBM", 1, 1, 0}}, 1, 28);
  CHECK(play.started.front() == "LightGBM");
  CHECK(play.entrants[1].is_complete());
  CHECK(play.entrants[1].seconds() > 0.9 * folds * 2);
  CHECK(play.started[folds] == "Copycat");
  CHECK(play.started[folds + 1] == "Helper");
}

TEST_CASE(
    "whatever the models and the cluster, the limit is kept, a model is complete, and time is not left "
    "unused") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<Made> models;
    for (const char* name : {"LightGBM", "XGBoost", "Forest", "Network"})
      models.push_back(
          {name, std::ldexp(1, static_cast<int>(random() % 9)), 1, static_cast<unsigned>(random() % 3)});
    const auto limit = static_cast<double>(10 + random() % 1000);
    const Play play(models, 1 + static_cast<int>(random() % 20), limit);
    CHECK(play.end <= limit);
    CHECK(play.entrants[0].is_complete());
    CHECK((play.end > 0.95 * limit || std::ranges::all_of(play.entrants, &Entrant::is_complete)));
  }
}

TEST_CASE(
    "a fold's bundle follows its share of the work, and its learner's threads, memory and use of GPUs") {
  const std::vector<Node> nodes(2, {"n", {.cpus = 32, .gpus = 2, .memory = 8 * gib}});
  const learn::Estimate booster{.memory_bytes = gib, .useful_threads = 16, .can_use_gpu = true};
  CHECK(bundle_for({.gpus = 0.5}, booster, 1.0 / 16, nodes) ==
        Resources{.cpus = 4, .overhead_cpus = 0, .gpus = 0.5, .memory = gib});
  CHECK(bundle_for({}, booster, 1, nodes) == Resources{.cpus = 16, .overhead_cpus = 2, .memory = gib});
  CHECK(bundle_for({.cpus = 3, .gpus = 1}, {.memory_bytes = 99 * gib}, 1, nodes) ==
        Resources{.cpus = 3, .overhead_cpus = 0, .memory = 8 * gib});
  CHECK(memory_for_retry({.memory = 1000}, 16, nodes) == 2 * gib);
  CHECK(memory_for_retry({.memory = 5 * gib}, 16, nodes) == 8 * gib);
}

}  // namespace
}  // namespace rt::bagging
