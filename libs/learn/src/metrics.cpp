#include "messages.hpp"

#include <rt/learn/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rt::learn {
namespace {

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

double accuracy(Truth truth, const Predictions& predictions) {
  Mean correct;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    correct.add(likeliest_class(predictions.row(row)) == truth.class_of(row) ? 1 : 0, truth.weight(row));
  }
  return correct.value();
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

/// The share of pairs, one row in the class and one not, that are ranked right. A tie counts half.
double class_auc(Truth truth, const Predictions& predictions, std::size_t positive) {
  std::vector<std::pair<double, std::size_t>> ranked(truth.rows());
  for (std::size_t row = 0; row < truth.rows(); ++row) ranked[row] = {predictions.row(row)[positive], row};
  std::sort(ranked.begin(), ranked.end());
  Mean outranked;
  double below = 0;
  for (auto next = ranked.begin(); next != ranked.end();) {
    double inside = 0;
    double outside = 0;
    const double probability = next->first;
    do {
      (truth.class_of(next->second) == positive ? inside : outside) += truth.weight(next->second);
    } while (++next != ranked.end() && next->first == probability);
    outranked.add(below + outside / 2, inside);
    below += outside;
  }
  return outranked.value() / below;
}

double roc_auc(Truth truth, const Predictions& predictions) {
  Mean mean;
  for (std::size_t positive = predictions.outputs == 2 ? 1 : 0; positive < predictions.outputs; ++positive) {
    if (const double auc = class_auc(truth, predictions, positive); !std::isnan(auc)) mean.add(auc);
  }
  return mean.value();
}

double log_loss(Truth truth, const Predictions& predictions) {
  constexpr double least = std::numeric_limits<double>::epsilon();
  Mean loss;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    loss.add(-std::log(std::clamp(predictions.row(row)[truth.class_of(row)], least, 1 - least)),
             truth.weight(row));
  }
  return loss.value();
}

double mean_error(Truth truth, const Predictions& predictions, bool squared) {
  Mean mean;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    const double error = truth.labels[row] - predictions.values[row];
    mean.add(squared ? error * error : std::abs(error), truth.weight(row));
  }
  return mean.value();
}

double r2(Truth truth, const Predictions& predictions) {
  Mean centre;
  for (std::size_t row = 0; row < truth.rows(); ++row) centre.add(truth.labels[row], truth.weight(row));
  Mean variance;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    const double offset = truth.labels[row] - centre.value();
    variance.add(offset * offset, truth.weight(row));
  }
  const double error = mean_error(truth, predictions, true);
  if (variance.value() == 0) return error == 0 ? 1 : 0;
  return 1 - error / variance.value();
}

void check_arguments(Metric metric, Truth truth, const Predictions& predictions) {
  const std::span<const double> labels = truth.labels;
  if (!truth.weights.empty() && truth.weights.size() != labels.size()) {
    throw Error(cat({"cannot weigh ", counted(labels.size(), "label"), " with ",
                     counted(truth.weights.size(), "weight"), "; pass one for each row, or none"}));
  }
  if (labels.empty() || predictions.outputs == 0 ||
      predictions.values.size() != labels.size() * predictions.outputs) {
    throw Error(cat({"cannot score ", counted(predictions.rows(), "prediction"), " against ",
                     counted(labels.size(), "label"), "; pass the labels of the rows that were predicted"}));
  }
  check_metric(metric, predictions.outputs == 1 ? Problem::regression : Problem::multiclass);
  const auto is_class = [classes = static_cast<double>(predictions.outputs)](double label) {
    return label >= 0 && label < classes;
  };
  if (predictions.outputs > 1 && !std::all_of(labels.begin(), labels.end(), is_class)) {
    throw Error(
        "a label is not the index of a predicted class; pass the labels of a dataset with this schema");
  }
}

}  // namespace

Metric default_metric(Problem problem) {
  return problem == Problem::regression ? Metric::rmse : Metric::accuracy;
}

bool higher_is_better(Metric metric) {
  return metric != Metric::log_loss && metric != Metric::rmse && metric != Metric::mae;
}

double merit(Metric metric, double score) {
  if (std::isnan(score)) return -std::numeric_limits<double>::infinity();
  return higher_is_better(metric) ? score : -score;
}

double score(Metric metric, std::span<const double> labels, const Predictions& predictions,
             std::span<const float> weights) {
  const Truth truth{labels, weights};
  check_arguments(metric, truth, predictions);
  switch (metric) {
    case Metric::accuracy: return accuracy(truth, predictions);
    case Metric::balanced_accuracy: return balanced_accuracy(count_classes(truth, predictions));
    case Metric::f1: return f1(count_classes(truth, predictions));
    case Metric::mcc: return mcc(count_classes(truth, predictions));
    case Metric::roc_auc: return roc_auc(truth, predictions);
    case Metric::log_loss: return log_loss(truth, predictions);
    case Metric::rmse: return std::sqrt(mean_error(truth, predictions, true));
    case Metric::mae: return mean_error(truth, predictions, false);
    case Metric::r2: break;
  }
  return r2(truth, predictions);
}

}  // namespace rt::learn
