// Decides, for any learner that trains in rounds, when to stop and which round to keep.
#pragma once

#include <rt/learn/learner.hpp>

#include <optional>
#include <vector>

namespace rt::learn::learners {

/// A fit waits `share` × its best round + `extra` rounds for a better one, and at least `least`.
struct Patience {
  double least = 0;
  double share = 0;
  double extra = 20;

  /// AutoGluon's rule: the smaller the data, the longer the wait.
  static Patience of_booster(std::size_t train_rows);
};

class Rounds {
 public:
  /// `request` must outlive this. Its own `rounds` win over `max_rounds`.
  Rounds(const FitRequest& request, int max_rounds, Patience patience);

  /// Whether rounds are to be scored on the validation rows. If not, the last one is the best.
  bool validates() const { return !labels_.empty(); }
  /// What they are scored by.
  Metric metric() const { return metric_; }
  int limit() const { return limit_; }

  /// Each records a finished round, and says whether to train another. This one is for a round with no score.
  bool go_on();
  bool go_on(const Predictions& validation);
  /// Of rounds with equal scores, the one with the least `loss` is the best. With a rare class, say, accuracy
  /// may never change while the probabilities improve.
  bool go_on(double score, double loss);

  /// Counted from 1; 0 before any round.
  int best() const { return progress_.best_round; }
  bool last_was_best() const { return progress_.round == progress_.best_round; }

 private:
  bool is_worse(double score) const;
  bool report();

  const FitRequest& request_;
  Metric metric_;
  int limit_;
  Patience patience_;
  std::vector<double> labels_;
  std::vector<float> weights_;
  FitProgress progress_;
  double best_loss_ = 0;
  /// The first round with the best score. The wait counts from it, or a perfect score would never end it.
  int last_gain_ = 0;
};

}  // namespace rt::learn::learners
