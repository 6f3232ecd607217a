#include "class_counts.hpp"

#include <rt/learn/metrics.hpp>

#include <algorithm>
#include <cmath>

namespace rt::learn {
namespace {

using internal::ClassCounts;
using Sums = std::vector<double>;

bool needs_class_counts(Metric metric) {
  return metric == Metric::balanced_accuracy || metric == Metric::f1 || metric == Metric::mcc;
}

/// Of two classes, only the second is ranked against the rest.
std::size_t ranked_classes(std::size_t outputs) { return outputs == 2 ? 1 : outputs; }

/// For each ranked class and each bin of its log odds, the weight of the rows outside the class and inside
/// it.
Sums tally_ranks(internal::Truth truth, const Predictions& predictions) {
  constexpr double widest_log_odds = 16;
  const std::size_t classes = ranked_classes(predictions.outputs);
  const std::size_t bins = std::clamp<std::size_t>(65'536 / classes, 256, 4096);
  Sums sums(2 * classes * bins);
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    for (std::size_t k = 0; k < classes; ++k) {
      const std::size_t positive = predictions.outputs - classes + k;
      const double probability = predictions.row(row)[positive];
      const double place = (std::log(probability / (1 - probability)) / widest_log_odds + 1) / 2 * bins;
      const auto bin = static_cast<std::size_t>(place > 0 ? std::min<double>(place, bins - 1) : 0);
      sums[2 * (k * bins + bin) + (truth.class_of(row) == positive ? 1 : 0)] += truth.weight(row);
    }
  }
  return sums;
}

double auc_of_ranks(std::size_t outputs, std::span<const double> sums) {
  const std::size_t stride = sums.size() / ranked_classes(outputs);
  internal::Mean mean;
  for (std::size_t start = 0; start < sums.size(); start += stride) {
    internal::Mean outranked;
    double below = 0;
    for (std::size_t at = start; at < start + stride; at += 2) {
      outranked.add(below + sums[at] / 2, sums[at + 1]);
      below += sums[at];
    }
    if (const double auc = outranked.value() / below; !std::isnan(auc)) mean.add(auc);
  }
  return mean.value();
}

/// The rows' weight, their weighted loss, and for R² the weighted labels and their squares.
Sums tally_mean(Metric metric, internal::Truth truth, const Predictions& predictions) {
  Sums sums(metric == Metric::r2 ? 4 : 2);
  if (truth.rows() == 0) return sums;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    sums[0] += truth.weight(row);
    if (metric != Metric::r2) continue;
    sums[2] += truth.weight(row) * truth.labels[row];
    sums[3] += truth.weight(row) * truth.labels[row] * truth.labels[row];
  }
  const bool is_squared = metric == Metric::rmse || metric == Metric::r2;
  const double mean = score(is_squared ? Metric::rmse : metric, truth.labels, predictions, truth.weights);
  sums[1] = sums[0] * (is_squared ? mean * mean : mean);
  return sums;
}

}  // namespace

Sums tally(Metric metric, std::span<const double> labels, const Predictions& predictions,
           std::span<const float> weights) {
  const internal::Truth truth{labels, weights};
  if (metric == Metric::roc_auc) return tally_ranks(truth, predictions);
  if (!needs_class_counts(metric)) return tally_mean(metric, truth, predictions);
  Sums sums;
  for (const ClassCounts& counts : count_classes(truth, predictions))
    sums.insert(sums.end(), {counts.actual, counts.predicted, counts.correct});
  return sums;
}

double score_of_tally(Metric metric, std::size_t outputs, std::span<const double> sums) {
  if (metric == Metric::roc_auc) return auc_of_ranks(outputs, sums);
  if (needs_class_counts(metric)) {
    std::vector<ClassCounts> counts;
    for (std::size_t at = 0; at < sums.size(); at += 3)
      counts.push_back({sums[at], sums[at + 1], sums[at + 2]});
    return metric == Metric::f1    ? f1(counts)
           : metric == Metric::mcc ? mcc(counts)
                                   : balanced_accuracy(counts);
  }
  const double mean = sums[1] / sums[0];
  if (metric != Metric::r2) return metric == Metric::rmse ? std::sqrt(mean) : mean;
  const double variance = sums[3] / sums[0] - std::pow(sums[2] / sums[0], 2);
  if (variance <= 0) return mean == 0 ? 1 : 0;
  return 1 - mean / variance;
}

}  // namespace rt::learn
