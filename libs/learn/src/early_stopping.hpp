#pragma once

#include <rt/learn/metrics.hpp>

#include <algorithm>

namespace rt::learn::internal {

/// AutoGluon's rule for boosters: the smaller the data and the later the best round, the longer the wait.
class EarlyStopping {
 public:
  /// ROC AUC needs a sort and is undefined for one class, so log loss stands in for it.
  EarlyStopping(Metric metric, std::size_t train_rows)
      : metric_(metric == Metric::roc_auc ? Metric::log_loss : metric),
        least_patience_(std::clamp(3e6 / static_cast<double>(train_rows), 20.0, 300.0)) {}

  /// Takes the next round's predictions for the validation rows, and says whether to stop.
  bool should_stop(std::span<const double> labels, const Predictions& predictions) {
    const double merit = score(metric_, labels, predictions) * (higher_is_better(metric_) ? 1 : -1);
    if (++round_ == 1 || merit > best_merit_) {
      best_merit_ = merit;
      best_round_ = round_;
    }
    return round_ - best_round_ >= std::max(least_patience_, 0.3 * best_round_ + 20);
  }

  /// Counted from 1; 0 before any round.
  int best_round() const { return best_round_; }

 private:
  Metric metric_;
  double least_patience_;
  int round_ = 0;
  int best_round_ = 0;
  double best_merit_ = 0;
};

}  // namespace rt::learn::internal
