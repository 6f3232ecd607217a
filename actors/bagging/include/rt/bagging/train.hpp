/// All that `rt train` does: bags many models from one queue, and makes an ensemble of them. docs/training.md
/// is the guide.
#pragma once

#include <rt/bagging/bagging.hpp>

namespace rt::bagging {

/// A row of the leaderboard.
struct Standing {
  std::string model;
  /// Out of fold. While folds are still to come, it is the mean over those that have finished.
  std::optional<double> score_val{};
  std::optional<double> score_test{};
  /// The sum over its folds.
  double fit_seconds = 0;
  /// Its share of the ensemble.
  double weight = 0;
  int folds_finished = 0;
  int folds = 0;
  /// Why it has no place in the ensemble, if it failed or ran out of time.
  std::string trouble{};
};

/// How much worse the model scores when a column is shuffled.
struct Importance {
  std::string column;
  double mean = 0;
  /// The standard deviation over the shuffles.
  double deviation = 0;
};

struct TrainOptions {
  /// `learn::default_models` when empty.
  std::vector<learn::BuiltIn> models{};
  int folds = 8;
  int repeats = 1;
  uint64_t seed = 0;
  /// Accuracy for classes and RMSE for regression, unless set.
  std::optional<learn::Metric> metric{};
  /// Rows to score every model on, from `learn::apply_schema`. They decide nothing.
  const learn::Dataset* test = nullptr;
  /// Seconds for all of `train`, and for what the caller has spent before, as on reading the table.
  std::optional<double> time_limit{};
  double time_spent = 0;
  /// Adds models that learn from the others' predictions, if that helps on held-out rows.
  bool stack = false;
  /// Replaces the folds of each stored model with one model of all rows.
  bool refit = false;
  /// Stores the models that get no weight too.
  bool keep_all = false;
  bool importance = false;
  /// For two classes. Tuned when unset.
  std::optional<double> threshold{};
  /// A folder or s3://BUCKET/PATH to save the model to. Until then, finished folds are kept in
  /// `learn::FoldCache::folder_for(out)`, and the same training resumes from them.
  std::string out{};
  /// What each fold holds. The learners' estimates fill in what is unset, and only those that can use a GPU
  /// get one.
  Resources bundle{};
  /// How often one fold is trained again after its worker died.
  int retries = 3;
  /// These are called on the thread that called `train`.
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const std::vector<Standing>&)> on_leaderboard{};
  std::function<void(const std::string&)> on_notice{};
};

/// The options of "fast", "default" or "best". Throws `InvalidArgument` for another name.
TrainOptions preset(std::string_view name, learn::Problem problem);

struct Training {
  learn::Ensemble model;
  learn::Metric metric = learn::Metric::accuracy;
  /// The models that have a score, best first. With more than one, `learn::ensemble_name` is among them.
  std::vector<Standing> leaderboard{};
  /// The rest, each with its `trouble`.
  std::vector<Standing> left_out{};
  /// The row of the leaderboard that `model` is.
  std::string best{};
  /// What `model` predicts. The first is empty if no model finished all its folds, and the second without
  /// test data.
  learn::Predictions out_of_fold{};
  learn::Predictions test_predictions{};
  /// Most important first.
  std::vector<Importance> importances{};
  /// What the user should be told, each once.
  std::vector<std::string> notices{};
  /// Wall time.
  double seconds = 0;
};

/// Throws what `train` would refuse these options with, for a caller that has other long work to do first.
void check(const TrainOptions& options, learn::Problem problem);

/// A model that fails costs only its own row; it throws if all do. With no time limit and the same threads a
/// fold, the result does not depend on the cluster, on which workers died, or on how often it was resumed.
Training train(const learn::Dataset& data, const TrainOptions& options = {});

/// A score for people to read: four decimals, unless that would hide it. "-" if there is none.
std::string score_text(std::optional<double> score);

/// One page that needs no other file: the leaderboard, the importances, and a confusion matrix or a plot of
/// residuals. `data` and `test` are what `train` was given.
std::string html_report(const Training& training, const learn::Dataset& data,
                        const learn::Dataset* test = nullptr);

}  // namespace rt::bagging
