#include "messages.hpp"

#include <rt/learn/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace rt::learn {
namespace {

using Truth = std::span<const double>;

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

  void add(double value) {
    sum += value;
    ++count;
  }
  double value() const { return count == 0 ? std::numeric_limits<double>::quiet_NaN() : sum / count; }
};

std::vector<ClassCounts> count_classes(Truth labels, const Predictions& predictions) {
  std::vector<ClassCounts> counts(predictions.outputs);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const auto actual = static_cast<std::size_t>(labels[row]);
    const std::size_t predicted = likeliest_class(predictions.row(row));
    ++counts[actual].actual;
    ++counts[predicted].predicted;
    counts[actual].correct += actual == predicted ? 1 : 0;
  }
  return counts;
}

double accuracy(Truth labels, const Predictions& predictions) {
  std::size_t correct = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    correct += likeliest_class(predictions.row(row)) == static_cast<std::size_t>(labels[row]) ? 1 : 0;
  }
  return static_cast<double>(correct) / static_cast<double>(labels.size());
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

double mcc(const std::vector<ClassCounts>& counts, double rows) {
  double covariance = 0;
  double actual_variance = rows * rows;
  double predicted_variance = rows * rows;
  for (const ClassCounts& count : counts) {
    covariance += count.correct * rows - count.actual * count.predicted;
    actual_variance -= count.actual * count.actual;
    predicted_variance -= count.predicted * count.predicted;
  }
  const double scale = std::sqrt(actual_variance * predicted_variance);
  return scale == 0 ? 0 : covariance / scale;
}

/// The share of pairs, one row in the class and one not, that are ranked right. A tie counts half.
double class_auc(Truth labels, const Predictions& predictions, std::size_t positive) {
  std::vector<double> inside;
  std::vector<double> outside;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    (static_cast<std::size_t>(labels[row]) == positive ? inside : outside)
        .push_back(predictions.row(row)[positive]);
  }
  std::sort(outside.begin(), outside.end());
  Mean share;
  for (double probability : outside.empty() ? std::span<double>() : inside) {
    const auto [below, above] = std::equal_range(outside.begin(), outside.end(), probability);
    share.add(static_cast<double>((below - outside.begin()) + (above - outside.begin())) / 2);
  }
  return share.value() / static_cast<double>(std::max<std::size_t>(outside.size(), 1));
}

double roc_auc(Truth labels, const Predictions& predictions) {
  Mean mean;
  for (std::size_t positive = predictions.outputs == 2 ? 1 : 0; positive < predictions.outputs; ++positive) {
    if (const double auc = class_auc(labels, predictions, positive); !std::isnan(auc)) mean.add(auc);
  }
  return mean.value();
}

double log_loss(Truth labels, const Predictions& predictions) {
  constexpr double least = std::numeric_limits<double>::epsilon();
  Mean loss;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    loss.add(
        -std::log(std::clamp(predictions.row(row)[static_cast<std::size_t>(labels[row])], least, 1 - least)));
  }
  return loss.value();
}

double mean_error(Truth labels, const Predictions& predictions, bool squared) {
  Mean mean;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const double error = labels[row] - predictions.values[row];
    mean.add(squared ? error * error : std::abs(error));
  }
  return mean.value();
}

double r2(Truth labels, const Predictions& predictions) {
  const double centre =
      std::accumulate(labels.begin(), labels.end(), 0.0) / static_cast<double>(labels.size());
  Mean variance;
  for (double label : labels) variance.add((label - centre) * (label - centre));
  const double error = mean_error(labels, predictions, true);
  if (variance.value() == 0) return error == 0 ? 1 : 0;
  return 1 - error / variance.value();
}

void check_arguments(Metric metric, Truth labels, const Predictions& predictions) {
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

double score(Metric metric, std::span<const double> labels, const Predictions& predictions) {
  check_arguments(metric, labels, predictions);
  switch (metric) {
    case Metric::accuracy: return accuracy(labels, predictions);
    case Metric::balanced_accuracy: return balanced_accuracy(count_classes(labels, predictions));
    case Metric::f1: return f1(count_classes(labels, predictions));
    case Metric::mcc: return mcc(count_classes(labels, predictions), static_cast<double>(labels.size()));
    case Metric::roc_auc: return roc_auc(labels, predictions);
    case Metric::log_loss: return log_loss(labels, predictions);
    case Metric::rmse: return std::sqrt(mean_error(labels, predictions, true));
    case Metric::mae: return mean_error(labels, predictions, false);
    case Metric::r2: break;
  }
  return r2(labels, predictions);
}

}  // namespace rt::learn
