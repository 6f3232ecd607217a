// What `rt train` makes: bags of built-in models, some perhaps stacked on the others, with a weight each.
#pragma once

#include <rt/learn/bagged_model.hpp>
#include <rt/learn/selection.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace rt::learn {

/// The leaderboard's name for the weighted sum of the bags.
inline constexpr std::string_view ensemble_name = "WeightedEnsemble";

/// One model's folds, whose predictions are averaged.
struct Bag {
  /// Its row of the leaderboard.
  std::string name;
  /// The learner that can read the folds' bytes.
  std::string learner{};
  double weight = 1;
  /// A stacked bag sees the features, and after them the predictions of each bag that feeds the stack.
  bool is_stacked = false;
  bool feeds_stack = false;
  std::vector<FoldModel> folds{};

  bool operator==(const Bag&) const = default;
};

struct Ensemble {
  Schema schema;
  std::vector<Bag> bags{};
  /// The probability that the second of two classes must exceed.
  double threshold = even_threshold;

  bool operator==(const Ensemble&) const = default;
};

/// Predicts the classes' shares, or the mean label, for every row. It stands in when no fold finished in
/// time.
struct Baseline {
  std::string name() const { return "Baseline"; }
  std::vector<std::byte> fit(const FitRequest& request) const;
  std::vector<double> predict(const PredictRequest& request) const;
};

/// Whether predicting needs `bag`, which is one of `bags`: it has weight, or feeds one that has.
bool is_used(std::span<const Bag> bags, const Bag& bag);

/// The weighted sum of the bags' predictions. Only the used bags run, and any `threads` give the same bits.
Predictions predict(std::span<const Bag> bags, DatasetView data, int threads = 1);

/// The blob of `data` with `inputs` as further features. Of two classes, only the second's probability is
/// added.
std::vector<std::byte> stack_features(DatasetView data, std::span<const Predictions* const> inputs);

/// As for a `BaggedModel`.
void save_model(const Ensemble& model, const std::string& folder);

/// A model in its own library's format, for other programs. rt never reads it.
struct NativeModel {
  /// "xgboost.json" or "lightgbm.txt".
  std::string file{};
  std::string text{};
};

/// Puts `native` in the folder too.
void save_model(const Ensemble& model, const NativeModel& native, const std::string& folder);

/// Reads the bags that are used. With `only`, the bag of that name takes all the weight. Throws `Error` if
/// `folder` holds no model, a damaged one, or one in a newer format.
Ensemble load_ensemble(const std::string& folder, std::string_view only = {}, int threads = 1);

}  // namespace rt::learn
