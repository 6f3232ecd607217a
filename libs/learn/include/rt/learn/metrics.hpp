#pragma once

#include <rt/learn/predictions.hpp>
#include <rt/learn/schema.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace rt::learn {

/// With more than two classes, `f1` and `roc_auc` are plain means over the classes, each against the rest.
enum class Metric : std::uint8_t { accuracy, balanced_accuracy, f1, mcc, roc_auc, log_loss, rmse, mae, r2 };

/// The enumerator's name.
std::string_view to_string(Metric metric);

/// The reverse of `to_string`. Throws an `Error` that lists the names.
Metric parse_metric(std::string_view name);

/// Accuracy for classes and RMSE for regression.
Metric default_metric(Problem problem);

/// Throws an `Error` that lists the alternatives if `metric` cannot score `problem`.
void check_metric(Metric metric, Problem problem);

/// False for the errors: log loss, RMSE and MAE.
bool higher_is_better(Metric metric);

/// Scores predictions against `DatasetView::labels`. Errors are positive; ROC AUC of one class is NaN.
/// `weights` has one for each row, or none.
double score(Metric metric, std::span<const double> labels, const Predictions& predictions,
             std::span<const float> weights = {});

/// Sums over some rows, or none, that give a score once those of all rows are added up. Their number depends
/// only on the metric and on `predictions.outputs`.
std::vector<double> tally(Metric metric, std::span<const double> labels, const Predictions& predictions,
                          std::span<const float> weights = {});

/// As `score`, but ROC AUC takes probabilities that are very close for a tie.
double score_of_tally(Metric metric, std::size_t outputs, std::span<const double> sums);

/// A score turned so that higher is better. NaN becomes the lowest of all.
double merit(Metric metric, double score);

}  // namespace rt::learn
