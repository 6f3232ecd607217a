/// One model's folds, on their way from the queue to the leaderboard.
#pragma once

#include <deque>
#include <rt/bagging/train.hpp>

namespace rt::bagging {

struct Work {
  learn::Fold fold;
  Resources bundle{};
  int losses = 0;
};

struct Entrant {
  std::string name;
  /// Its learner's place among those that members are hired for.
  size_t learner = 0;
  /// The learner's name and its parameters, a line each.
  std::string identity{};
  /// Above 0, the fixed rounds of a refit.
  int rounds = 0;
  /// Of one fold, with its bundle.
  double estimated_seconds = 1;
  std::deque<Work> waiting{};
  int folds = 0;

  std::vector<learn::FoldResult> results{};
  /// For each result, the key under which the cache has its model. If it is empty, the result has it.
  std::vector<std::string> keys{};
  std::vector<double> fold_scores{};
  std::string failure{};

  /// These are set once it is complete, and the results then give up their own predictions.
  learn::Predictions out_of_fold{};
  learn::Predictions test_predictions{};
  std::optional<double> score{};
  std::optional<double> test_score{};

  bool is_complete() const { return static_cast<int>(results.size()) == folds; }
  double seconds() const {
    double sum = 0;
    for (const learn::FoldResult& result : results) sum += result.seconds;
    return sum;
  }
};

}  // namespace rt::bagging
