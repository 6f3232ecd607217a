#include "class_counts.hpp"

#include <cmath>

namespace rt::learn::internal {

std::vector<ClassCounts> count_classes(Truth truth, const Predictions& predictions) {
  std::vector<ClassCounts> counts(predictions.outputs);
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    const std::size_t actual = truth.class_of(row);
    const std::size_t predicted = likeliest_class(predictions.row(row));
    const double weight = truth.weight(row);
    counts[actual].actual += weight;
    counts[predicted].predicted += weight;
    counts[actual].correct += actual == predicted ? weight : 0;
  }
  return counts;
}

double balanced_accuracy(const std::vector<ClassCounts>& counts) {
  Mean recall;
  for (const ClassCounts& count : counts) {
    if (count.actual > 0) recall.add(count.correct / count.actual);
  }
  return recall.value();
}

double f1(const std::vector<ClassCounts>& counts) {
  if (counts.size() == 2) return counts[1].f1();
  Mean mean;
  for (const ClassCounts& count : counts) {
    if (count.actual + count.predicted > 0) mean.add(count.f1());
  }
  return mean.value();
}

double mcc(const std::vector<ClassCounts>& counts) {
  double rows = 0;
  for (const ClassCounts& count : counts) rows += count.actual;
  double covariance = 0;
  double actual_variance = rows * rows;
  double predicted_variance = rows * rows;
  for (const ClassCounts& count : counts) {
    covariance += count.correct * rows - count.actual * count.predicted;
    actual_variance -= count.actual * count.actual;
    predicted_variance -= count.predicted * count.predicted;
  }
  // Sums of weights round, so the variance of one class can miss zero either way.
  const double noise = 1e-14 * rows * rows;
  if (actual_variance <= noise || predicted_variance <= noise) return 0;
  return covariance / std::sqrt(actual_variance * predicted_variance);
}

}  // namespace rt::learn::internal
