#include "messages.hpp"

#include <rt/learn/fit.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

namespace rt::learn {
namespace {

std::vector<std::uint32_t> train_rows_of(const Fold& fold, std::size_t rows) {
  std::vector<std::uint32_t> train;
  train.reserve(rows);
  std::size_t skipped = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (skipped < fold.held_out.size() && fold.held_out[skipped] == row) {
      ++skipped;
    } else {
      train.push_back(row);
    }
  }
  if (skipped != fold.held_out.size() || train.empty()) {
    throw Error(cat({"fold ", fold.name, " does not fit a dataset of ", counted(rows, "row"),
                     "; it must hold out some of them, in ascending order, as the folds of make_folds do"}));
  }
  return train;
}

/// A user's learner is checked here, where the message can still name it.
Predictions checked_predict(const LearnerRef& learner, const PredictRequest& request) {
  Predictions predictions{.outputs = request.data.outputs()};
  if (request.rows.empty()) return predictions;
  predictions.values = learner.predict(request);
  if (predictions.values.size() != request.rows.size() * predictions.outputs) {
    throw Error(cat({learner.name(), " predicted ", counted(predictions.values.size(), "number"), " for ",
                     counted(request.rows.size(), "row"), "; it must return ",
                     std::to_string(predictions.outputs), " for each row"}));
  }
  if (!std::all_of(predictions.values.begin(), predictions.values.end(),
                   [](double v) { return std::isfinite(v); })) {
    throw Error(cat({learner.name(), " predicted NaN or infinity; check how it treats missing values"}));
  }
  return predictions;
}

}  // namespace

FoldResult fit_fold(const LearnerRef& learner, DatasetView data, const Fold& fold, const FitOptions& options,
                    std::optional<DatasetView> test) {
  if (data.labels().empty())
    throw Error("cannot train on a dataset without labels; make it with make_dataset");
  if (test && (test->features() != data.features() || test->outputs() != data.outputs())) {
    throw Error("the test data has another schema than the training data; make it with apply_schema");
  }
  const Metric metric = options.metric.value_or(default_metric(data.problem()));
  check_metric(metric, data.problem());
  const int threads = std::max(options.threads, 1);

  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::uint32_t> train_rows = train_rows_of(fold, data.rows());
  FoldResult result{.fold = fold};
  result.model =
      learner.fit({.data = data,
                   .train_rows = train_rows,
                   .validation_rows = fold.held_out,
                   .metric = metric,
                   .seed = fold.seed,
                   .threads = threads,
                   .gpus = options.gpus,
                   .notify = [&](std::string notice) { result.notices.push_back(std::move(notice)); }});
  result.predictions = checked_predict(learner, {result.model, data, fold.held_out, threads});
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (test) result.test_predictions = predict_fold(learner, result.model, *test, threads);
  return result;
}

Predictions predict_fold(const LearnerRef& learner, std::span<const std::byte> model, DatasetView data,
                         int threads) {
  std::vector<std::uint32_t> rows(data.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return checked_predict(learner, {model, data, rows, std::max(threads, 1)});
}

}  // namespace rt::learn
