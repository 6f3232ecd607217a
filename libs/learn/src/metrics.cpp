#include "class_counts.hpp"
#include "messages.hpp"

#include <rt/learn/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rt::learn {
namespace {

using namespace internal;

double accuracy(Truth truth, const Predictions& predictions) {
  Mean correct;
  for (std::size_t row = 0; row < truth.rows(); ++row) {
    correct.add(likeliest_class(predictions.row(row)) == truth.class_of(row) ? 1 : 0, truth.weight(row));
  }
  return correct.value();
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
