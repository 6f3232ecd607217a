#include "learners/common/rounds.hpp"

#include "learners/common/rows.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::learners {

Patience Patience::of_booster(std::size_t train_rows) {
  return {.least = std::clamp(3e6 / static_cast<double>(train_rows), 20.0, 300.0), .share = 0.3};
}

Rounds::Rounds(const FitRequest& request, int max_rounds, Patience patience)
    : request_(request),
      // ROC AUC needs a sort, and is undefined for one class.
      metric_(request.metric == Metric::roc_auc ? Metric::log_loss : request.metric),
      limit_(request.rounds > 0 ? request.rounds : max_rounds),
      patience_(patience) {
  if (request.rounds > 0) return;
  labels_ = gather<double>(request.data.labels(), request.validation_rows);
  weights_ = gather<float>(request.data.weights(), request.validation_rows);
}

bool Rounds::is_worse(double score) const {
  if (!progress_.best_score || std::isnan(*progress_.best_score)) return false;
  return !(higher_is_better(metric_) ? score >= *progress_.best_score : score <= *progress_.best_score);
}

bool Rounds::go_on() {
  last_gain_ = progress_.best_round = ++progress_.round;
  return report();
}

bool Rounds::go_on(const Predictions& validation) {
  const double score = learn::score(metric_, labels_, validation, weights_);
  const bool needs_loss = validation.outputs > 1 && metric_ != Metric::log_loss && !is_worse(score);
  return go_on(score, needs_loss ? learn::score(Metric::log_loss, labels_, validation, weights_) : 0);
}

bool Rounds::go_on(double score, double loss) {
  ++progress_.round;
  const bool ties = progress_.best_score == score;
  if (ties ? loss < best_loss_ : !is_worse(score)) {
    progress_.best_round = progress_.round;
    progress_.best_score = score;
    best_loss_ = loss;
    if (!ties) last_gain_ = progress_.round;
  }
  return report();
}

bool Rounds::report() {
  request_.on_progress(progress_);
  const double patience = std::max(patience_.least, patience_.share * last_gain_ + patience_.extra);
  return progress_.round < limit_ && progress_.round - last_gain_ < patience && !request_.should_stop();
}

}  // namespace rt::learn::learners
