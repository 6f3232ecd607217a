// The expected values are those of scikit-learn for the same labels and predictions: 1.9.1, or 1.6.1 with
// weights.
#include "helpers.hpp"

#include <cmath>

namespace rt::learn::test {
namespace {

using Expected = std::initializer_list<std::pair<const char*, double>>;

/// Tallies the rows one at a time, after a part that has none.
double score_in_parts(Metric metric, std::span<const double> labels, const Predictions& predictions,
                      std::span<const float> weights) {
  std::vector<double> sums = tally(metric, {}, {predictions.outputs});
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (!weights.empty() && weights[row] == 0) continue;
    const Predictions one{predictions.outputs, {predictions.row(row).begin(), predictions.row(row).end()}};
    const std::vector<double> part =
        tally(metric, labels.subspan(row, 1), one, weights.empty() ? weights : weights.subspan(row, 1));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += part.at(i);
  }
  return score_of_tally(metric, predictions.outputs, sums);
}

void check_scores(const std::vector<double>& labels, const Predictions& predictions, Expected expected,
                  const std::vector<float>& weights = {}) {
  for (const auto& entry : expected) {
    INFO(std::string(entry.first));
    CHECK(score(parse_metric(entry.first), labels, predictions, weights) ==
          doctest::Approx(entry.second).epsilon(1e-12));
    CHECK(score_in_parts(parse_metric(entry.first), labels, predictions, weights) ==
          doctest::Approx(entry.second).epsilon(1e-9));
  }
}

TEST_CASE("binary scores agree with scikit-learn, with ties and with weights") {
  Predictions predictions{.outputs = 2};
  for (double p : {.1, .4, .35, .8, .8, .6, .5, .0, .4, .2})
    predictions.values.insert(predictions.values.end(), {1 - p, p});
  check_scores({0, 0, 1, 1, 0, 1, 0, 0, 1, 0}, predictions,
               {{"accuracy", 0.7},
                {"balanced_accuracy", 0.6666666666666667},
                {"f1", 0.5714285714285714},
                {"mcc", 0.3563483225498992},
                {"roc_auc", 0.7083333333333334},
                {"log_loss", 0.5841996815185106}});
  check_scores({0, 0, 1, 1, 0, 1, 0, 0, 1, 0}, predictions,
               {{"accuracy", 0.639344262295082},
                {"balanced_accuracy", 0.635483870967742},
                {"f1", 0.5217391304347826},
                {"mcc", 0.3079589415448419},
                {"roc_auc", 0.6172043010752688},
                {"log_loss", 0.6153841415436664}},
               {1, 2, .5, 3, 1, 0, 2.5, 1, 4, .25});
}

TEST_CASE("multiclass scores agree with scikit-learn, a probability of zero included") {
  const Predictions predictions{
      3, {.7, .2, .1, .3, .4, .3, .2, .5, .3, .1, .1, .8, .5, .3, .2, .6, .1, .3, 1, 0, 0, .2, .2, .6}};
  check_scores({0, 1, 2, 2, 1, 0, 2, 2}, predictions,
               {{"accuracy", 0.625},
                {"balanced_accuracy", 0.6666666666666666},
                {"f1", 0.611111111111111},
                {"mcc", 0.5},
                {"roc_auc", 0.7847222222222223},
                {"log_loss", 5.121169934053513}});
  check_scores({0, 1, 2, 2, 1, 0, 2, 2}, predictions,
               {{"accuracy", 0.6363636363636364},
                {"balanced_accuracy", 0.746031746031746},
                {"f1", 0.6060606060606061},
                {"mcc", 0.5303603529351358},
                {"roc_auc", 0.7708333333333334},
                {"log_loss", 8.662236851334315}},
               {1, 2, .5, 3, 1, 0, 2.5, 1});
}

TEST_CASE("regression scores agree with scikit-learn") {
  check_scores({1.5, -2, 10, 4, 0}, {1, {1, -1, 7.5, 4, .25}},
               {{"rmse", 1.2298373876248843}, {"mae", 0.85}, {"r2", 0.9118589743589743}});
  check_scores({1.5, -2, 10, 4, 0}, {1, {1, -1, 7.5, 4, .25}},
               {{"rmse", 0.85146931829632}, {"mae", 0.5333333333333333}, {"r2", 0.9322148348223561}},
               {1, 2, .5, 3, 1});
}

TEST_CASE("labels that are all alike have defined scores, except ROC AUC") {
  const std::vector<double> labels{0, 0};
  const Predictions predictions{2, {.9, .1, .8, .2}};
  check_scores(labels, predictions, {{"balanced_accuracy", 1}, {"f1", 0}, {"mcc", 0}});
  CHECK(std::isnan(score(Metric::roc_auc, labels, predictions)));
  check_scores(labels, {1, {0, 1}}, {{"r2", 0}});
}

TEST_CASE("a metric is refused for the wrong problem or the wrong rows") {
  const std::vector<double> labels{0, 2};
  CHECK_REFUSED(check_metric(Metric::f1, Problem::regression), "rmse, mae, r2");
  CHECK_REFUSED(parse_metric("auc"), "roc_auc");
  CHECK_REFUSED(score(Metric::rmse, labels, {1, {1}}), "1 prediction against 2 labels");
  CHECK_REFUSED(score(Metric::f1, labels, {2, {1, 0, 0, 1}}), "not the index");
}

}  // namespace
}  // namespace rt::learn::test
