// Training one fold needs nothing from the others, so folds can run anywhere and in any order. Their
// results are put together in the order of their names, which keeps every sum the same to the bit.
#pragma once

#include <rt/learn/folds.hpp>
#include <rt/learn/learner.hpp>
#include <rt/learn/portfolio.hpp>
#include <rt/learn/predictions.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rt::learn {

/// What one fold may use, and what it aims for.
struct FitOptions {
  int threads = 1;
  double gpus = 0;
  /// `default_metric` when unset.
  std::optional<Metric> metric{};
  /// Above 0: train just so many rounds, as a fold that holds out no rows must.
  int rounds = 0;
  /// After so long, the learner is asked for the best model that it has.
  std::optional<double> seconds{};
};

/// A trained fold.
struct FoldResult {
  Fold fold;
  std::vector<std::byte> model{};
  /// For `fold.held_out`, in that order.
  Predictions predictions{};
  /// For every row of the test data, if there was any.
  Predictions test_predictions{};
  /// Wall time of training and of predicting.
  double seconds = 0;
  /// What the learner has to tell the user. Folds tend to repeat each other.
  std::vector<std::string> notices{};
  /// The rounds that the model has, if the learner counts any.
  int rounds = 0;
  /// Whether `FitOptions::seconds` ended the training.
  bool was_cut_short = false;
};

/// Trains on the rows that `fold` does not hold out, then predicts those that it does, and `test`.
FoldResult fit_fold(const LearnerRef& learner, DatasetView data, const Fold& fold,
                    const FitOptions& options = {}, std::optional<DatasetView> test = {});

/// For a learner that `fits_whole`, and a fold that holds out every row: one model trains on them all, and
/// predicts each without its label.
FoldResult fit_out_of_bag(const BuiltIn& learner, DatasetView data, const Fold& fold,
                          const FitOptions& options = {}, std::optional<DatasetView> test = {});

/// The learner's `predict`, with its answer checked.
Predictions predict_rows(const LearnerRef& learner, const PredictRequest& request);

/// Predicts every row of `data` with one fold's model.
Predictions predict_fold(const LearnerRef& learner, std::span<const std::byte> model, DatasetView data,
                         int threads = 1);

/// Each row's prediction by the folds that held it out, averaged over repeats. Throws if a row has none.
Predictions out_of_fold(DatasetView data, std::span<const FoldResult> results);

/// The mean of the folds' `test_predictions`, which is what the bagged model predicts for the test data.
Predictions bagged_test_predictions(std::span<const FoldResult> results);

}  // namespace rt::learn
