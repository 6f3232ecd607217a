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
Predictions checked(const LearnerRef& learner, std::size_t rows, Predictions predictions) {
  if (predictions.values.size() != rows * predictions.outputs) {
    throw Error(cat({learner.name(), " predicted ", counted(predictions.values.size(), "number"), " for ",
                     counted(rows, "row"), "; it must return ", std::to_string(predictions.outputs),
                     " for each row"}));
  }
  if (!std::all_of(predictions.values.begin(), predictions.values.end(),
                   [](double v) { return std::isfinite(v); })) {
    throw Error(cat({learner.name(), " predicted NaN or infinity; check how it treats missing values"}));
  }
  return predictions;
}

/// Calls `train(request, result)`, which sets the request's rows and the result's model and predictions.
template <class Train>
FoldResult fit_with(const LearnerRef& learner, DatasetView data, const Fold& fold, const FitOptions& options,
                    std::optional<DatasetView> test, const Train& train) {
  if (data.labels().empty())
    throw Error("cannot train on a dataset without labels; make it with make_dataset");
  if (test && (test->features() != data.features() || test->outputs() != data.outputs())) {
    throw Error("the test data has another schema than the training data; make it with apply_schema");
  }
  const Metric metric = options.metric.value_or(default_metric(data.problem()));
  check_metric(metric, data.problem());

  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  FoldResult result{.fold = fold};
  FitRequest request{
      .data = data,
      .metric = metric,
      .seed = fold.seed,
      .threads = std::max(options.threads, 1),
      .gpus = options.gpus,
      .notify = [&](std::string notice) { result.notices.push_back(std::move(notice)); },
      .rounds = options.rounds,
      .should_stop = [&] { return result.was_cut_short = options.seconds && elapsed() > *options.seconds; },
      .on_progress = [&](const FitProgress& progress) { result.rounds = progress.best_round; }};
  train(request, result);
  if (test) result.test_predictions = predict_fold(learner, result.model, *test, options.threads);
  result.seconds = elapsed();
  return result;
}

}  // namespace

FoldResult fit_fold(const LearnerRef& learner, DatasetView data, const Fold& fold, const FitOptions& options,
                    std::optional<DatasetView> test) {
  return fit_with(learner, data, fold, options, test, [&](FitRequest& request, FoldResult& result) {
    const std::vector<std::uint32_t> train_rows = train_rows_of(fold, data.rows());
    request.train_rows = train_rows;
    request.validation_rows = fold.held_out;
    result.model = learner.fit(request);
    result.predictions = predict_rows(learner, {result.model, data, fold.held_out, request.threads});
  });
}

FoldResult fit_out_of_bag(const BuiltIn& learner, DatasetView data, const Fold& fold,
                          const FitOptions& options, std::optional<DatasetView> test) {
  return fit_with(learner, data, fold, options, test, [&](FitRequest& request, FoldResult& result) {
    const std::vector<std::uint32_t> rows = train_rows_of({.name = fold.name}, data.rows());
    if (fold.held_out != rows) throw Error(cat({"fold ", fold.name, " must hold out every row"}));
    request.train_rows = rows;
    WholeFit whole = learner.fit_whole(request);
    result.model = std::move(whole.model);
    result.predictions = checked(learner, rows.size(), {data.outputs(), std::move(whole.predictions)});
  });
}

Predictions predict_rows(const LearnerRef& learner, const PredictRequest& request) {
  const std::size_t outputs = request.data.outputs();
  if (request.rows.empty()) return {.outputs = outputs};
  return checked(learner, request.rows.size(), {outputs, learner.predict(request)});
}

Predictions predict_fold(const LearnerRef& learner, std::span<const std::byte> model, DatasetView data,
                         int threads) {
  std::vector<std::uint32_t> rows(data.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return predict_rows(learner, {model, data, rows, std::max(threads, 1)});
}

}  // namespace rt::learn
