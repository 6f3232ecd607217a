// A learner is a plain struct of settings with three const methods. It keeps no state between calls and
// its model is bytes, so both can be sent to another process.
#pragma once

#include <rt/learn/dataset.hpp>
#include <rt/learn/metrics.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rt::learn {

/// How far a fit has come. A round is a boosting round, an epoch or a forest's tree.
struct FitProgress {
  /// Counted from 1.
  int round = 0;
  /// The round whose model `fit` would return now. As `FitRequest::rounds`, it sizes a refit.
  int best_round = 0;
  /// That round's score on the validation rows, if they are scored. Log loss stands in for ROC AUC.
  std::optional<double> best_score{};
};

/// What a learner's `fit` is given.
struct FitRequest {
  DatasetView data;
  std::span<const std::uint32_t> train_rows{};
  /// Rows that may decide when to stop, but must not be trained on.
  std::span<const std::uint32_t> validation_rows{};
  Metric metric = Metric::accuracy;
  std::uint64_t seed = 0;
  int threads = 1;
  double gpus = 0;
  /// Takes a sentence for the user, which ends up in `FoldResult::notices`.
  std::function<void(std::string)> notify = [](const std::string&) {};
  /// Above 0: train this many rounds and keep the last, which needs no validation rows.
  int rounds = 0;
  /// Asked often, on the thread that called `fit`. Once it says yes, `fit` returns its best model so far.
  std::function<bool()> should_stop = [] { return false; };
  /// Told after every round, on that thread too.
  std::function<void(const FitProgress&)> on_progress = [](const FitProgress&) {};
};

/// What a learner's `predict` is given.
struct PredictRequest {
  /// What `fit` returned.
  std::span<const std::byte> model;
  DatasetView data;
  std::span<const std::uint32_t> rows{};
  int threads = 1;
};

/// `fit` returns a model. `predict` returns `data.outputs()` numbers for each of the rows, row after row.
template <class T>
concept Learner = requires(const T& learner, const FitRequest& fit, const PredictRequest& predict) {
  std::string(learner.name());
  { learner.fit(fit) } -> std::same_as<std::vector<std::byte>>;
  { learner.predict(predict) } -> std::same_as<std::vector<double>>;
};

/// Any learner, by reference, as the parameter of a function. A learner converts to it by itself.
class LearnerRef {
 public:
  template <Learner T>
    requires(!std::same_as<T, LearnerRef>)
  LearnerRef(const T& learner)
      : name_(learner.name()),
        fit_([&learner](const FitRequest& request) { return learner.fit(request); }),
        predict_([&learner](const PredictRequest& request) { return learner.predict(request); }) {}

  const std::string& name() const { return name_; }
  std::vector<std::byte> fit(const FitRequest& request) const { return fit_(request); }
  std::vector<double> predict(const PredictRequest& request) const { return predict_(request); }

 private:
  std::string name_;
  std::function<std::vector<std::byte>(const FitRequest&)> fit_;
  std::function<std::vector<double>(const PredictRequest&)> predict_;
};

}  // namespace rt::learn
