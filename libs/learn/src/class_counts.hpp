// What scoring all rows at once shares with scoring them in parts.
#pragma once

#include <rt/learn/predictions.hpp>

#include <limits>

namespace rt::learn::internal {

/// The rows' labels, and how much each counts.
struct Truth {
  std::span<const double> labels;
  std::span<const float> weights;

  std::size_t rows() const { return labels.size(); }
  std::size_t class_of(std::size_t row) const { return static_cast<std::size_t>(labels[row]); }
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// One class's row, column and diagonal of the confusion matrix, which is all that the metrics need of it.
struct ClassCounts {
  double actual = 0;
  double predicted = 0;
  double correct = 0;

  double f1() const { return correct == 0 ? 0 : 2 * correct / (actual + predicted); }
};

/// The mean of the values added, and NaN of none.
struct Mean {
  double sum = 0;
  double count = 0;

  void add(double value, double weight = 1) {
    sum += value * weight;
    count += weight;
  }
  double value() const { return count == 0 ? std::numeric_limits<double>::quiet_NaN() : sum / count; }
};

std::vector<ClassCounts> count_classes(Truth truth, const Predictions& predictions);

double balanced_accuracy(const std::vector<ClassCounts>& counts);
double f1(const std::vector<ClassCounts>& counts);
double mcc(const std::vector<ClassCounts>& counts);

}  // namespace rt::learn::internal
