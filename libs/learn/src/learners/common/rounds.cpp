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

double Rounds::score(const Predictions& validation) const {
  return learn::score(metric_, labels_, validation, weights_);
}

bool Rounds::go_on(std::optional<double> score) {
  const auto beats = [&](double best) {
    return std::isnan(best) || (higher_is_better(metric_) ? *score > best : *score < best);
  };
  ++progress_.round;
  if (!score || !progress_.best_score || beats(*progress_.best_score)) {
    progress_.best_round = progress_.round;
    progress_.best_score = score;
  }
  request_.on_progress(progress_);
  const double patience = std::max(patience_.least, patience_.share * best() + 20);
  return progress_.round < limit_ && progress_.round - best() < patience && !request_.should_stop();
}

}  // namespace rt::learn::learners
