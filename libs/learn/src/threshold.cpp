// Thresholds are tried in steps of a hundredth, and finer ones near 0 and 1. Rows are counted into those
// steps once, and each trial then scores four weighted rows: the cells of its confusion matrix.
#include <rt/learn/selection.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn {
namespace {

/// In ten-thousandths. The best threshold for a rare class can be as low as its share.
constexpr std::array tail{1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70};
constexpr int steps = 100 + 2 * static_cast<int>(tail.size());
/// The threshold of each step but the first, which is never chosen.
constexpr std::array<double, steps> thresholds = [] {
  std::array<double, steps> all{};
  constexpr int finer = tail.size();
  for (int step = 1; step <= steps / 2; ++step) {
    const int value = step <= finer ? tail[step - 1] : 100 * (step - finer);
    all[step] = value / 1e4;
    all[steps - step] = (10'000 - value) / 1e4;
  }
  return all;
}();
constexpr std::size_t parts = 5;
/// Every threshold is fitted to noise a little. On a flat optimum, the mean of its neighbours finds the
/// middle.
constexpr int neighbours = 2;

/// The weight of the rows of each class that were taken for each, as (actual, chosen): 00, 01, 10, 11.
using Confusion = std::array<double, 4>;
/// The weight of each class among the rows whose probability exceeds just so many steps.
using Histogram = std::array<std::array<double, 2>, steps + 1>;

void add_rows(const Histogram& rows, int step, Confusion& confusion) {
  for (int exceeded = 0; exceeded <= steps; ++exceeded) {
    for (int actual = 0; actual < 2; ++actual)
      confusion[2 * actual + (exceeded > step ? 1 : 0)] += rows[exceeded][actual];
  }
}

double merit_of(Metric metric, const Confusion& confusion) {
  constexpr std::array<double, 4> labels{0, 0, 1, 1};
  std::array<float, 4> weights{};
  std::copy(confusion.begin(), confusion.end(), weights.begin());
  return Goal{metric, labels, weights}.merit({2, {1, 0, 0, 1, 1, 0, 0, 1}});
}

/// The best step for all parts but `left_out`; of equals, the nearest to the middle.
int best_step(Metric metric, const std::array<Histogram, parts>& rows, std::size_t left_out) {
  std::array<double, steps> merits{};
  for (int step = 1; step < steps; ++step) {
    Confusion confusion{};
    for (std::size_t part = 0; part < parts; ++part) {
      if (part != left_out) add_rows(rows[part], step, confusion);
    }
    merits[step] = merit_of(metric, confusion);
  }
  const auto rank = [&](int step) {
    double sum = 0;
    for (int near = step - neighbours; near <= step + neighbours; ++near)
      sum += merits[std::clamp(near, 1, steps - 1)];
    return std::pair(sum, -std::abs(step - steps / 2));
  };
  int best = steps / 2;
  for (int step = 1; step < steps; ++step) best = rank(step) > rank(best) ? step : best;
  return best;
}

}  // namespace

bool scores_decisions(Metric metric) {
  return metric == Metric::accuracy || metric == Metric::balanced_accuracy || metric == Metric::f1 ||
         metric == Metric::mcc;
}

double tune_threshold(const Goal& goal, const Predictions& predictions) {
  if (predictions.outputs != 2 || !scores_decisions(goal.metric)) return even_threshold;
  std::array<Histogram, parts> rows{};
  std::array<std::size_t, 2> dealt{};
  for (std::size_t row = 0; row < goal.labels.size(); ++row) {
    const auto actual = static_cast<std::size_t>(goal.labels[row]);
    const auto exceeded = std::ranges::lower_bound(thresholds, predictions.row(row)[1]) - thresholds.begin();
    rows[dealt[actual]++ % parts][exceeded][actual] += goal.weights.empty() ? 1 : goal.weights[row];
  }
  Confusion tuned{};
  Confusion untuned{};
  for (std::size_t part = 0; part < parts; ++part) {
    add_rows(rows[part], best_step(goal.metric, rows, part), tuned);
    add_rows(rows[part], steps / 2, untuned);
  }
  if (merit_of(goal.metric, tuned) <= merit_of(goal.metric, untuned)) return even_threshold;
  return thresholds[best_step(goal.metric, rows, parts)];
}

std::size_t chosen_class(std::span<const double> probabilities, double threshold) {
  if (probabilities.size() != 2 || threshold == even_threshold) return likeliest_class(probabilities);
  return probabilities[1] > threshold ? 1 : 0;
}

double score_at(const Goal& goal, const Predictions& predictions, double threshold) {
  if (predictions.outputs != 2 || !scores_decisions(goal.metric)) return goal.score(predictions);
  Predictions decisions{2, std::vector<double>(predictions.values.size())};
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    decisions.values[2 * row + chosen_class(predictions.row(row), threshold)] = 1;
  return goal.score(decisions);
}

}  // namespace rt::learn
