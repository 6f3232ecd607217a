// The models that come with rt, under AutoGluon's names. docs/learners.md lists them and their parameters.
#pragma once

#include <rt/learn/learner.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn {

/// Values by name, as a user would type them.
using Parameters = std::map<std::string, std::string>;

/// What one fit is likely to take, judged from the shape of the data alone.
struct Estimate {
  /// The peak of the process and its children, libraries included and the shared dataset not.
  std::uint64_t memory_bytes = 0;
  /// Good for ordering fits. Early stopping can make it wrong several times over.
  double cpu_seconds = 0;
  /// More threads than these gain little.
  int useful_threads = 1;
  /// Whether its library has builds that use a GPU. One that cannot says so in a notice.
  bool can_use_gpu = false;
};

/// One model of all the training rows, which stands in for a model of each fold.
struct WholeFit {
  std::vector<std::byte> model;
  /// For each training row, in order, `data.outputs()` numbers that its own label had no part in.
  std::vector<double> predictions{};
};

/// Any built-in model. It is a `Learner`, and travels to another process as any plain struct does.
struct BuiltIn {
  /// One of `model_names`.
  std::string model;
  Parameters parameters{};
  /// Follows its name on a leaderboard, which tells it from the same model with other parameters.
  std::string suffix{};

  std::string name() const { return model; }
  std::vector<std::byte> fit(const FitRequest& request) const;
  /// Needs neither `parameters` nor the library that trained the model. Throws `Error` for damaged bytes.
  std::vector<double> predict(const PredictRequest& request) const;

  /// If this machine lacks what training needs, one line that says how to add it. It loads no library.
  std::optional<std::string> missing() const;

  /// Throws an `Error` for an unknown model or parameter, a bad value, or a model that is not for `problem`.
  void check(Problem problem) const;

  Estimate estimate(DatasetView data, std::size_t train_rows) const;

  /// True for forests and neighbours, which have `fit_whole`. They can be fitted fold by fold too, and must
  /// be when rows come in groups.
  bool fits_whole() const;

  /// Predicts the training rows out of bag, or leaving one out. It does not use `validation_rows`.
  WholeFit fit_whole(const FitRequest& request) const;

  bool operator==(const BuiltIn&) const = default;
};

/// Every built-in model's name, whatever the problem.
std::vector<std::string> model_names();

/// The default portfolio: thirteen models for classes, and eleven for regression, where RandomForestMSE
/// and ExtraTreesMSE take the place of the Gini and Entr pairs.
std::vector<BuiltIn> default_models(Problem problem);

/// The models that a user means by `name`, in any case: one model, or a family by AutoGluon's key (KNN, GBM,
/// RF, XT, CAT, XGB, NN_TORCH, FASTAI). Throws an `Error` that lists the names for `problem`.
std::vector<BuiltIn> find_models(std::string_view name, Problem problem);

}  // namespace rt::learn
