#include "schedule.hpp"

#include <algorithm>
#include <cmath>

#include "bundles.hpp"

namespace rt::bagging {
namespace {

/// The gains that are expected before a model's first fold. Boosters win on most tables.
constexpr double booster_promise = 0.01;
constexpr double other_promise = 0.003;
/// What is left of that for each model of the same family that has been tried.
constexpr double sibling_share = 0.3;
constexpr double least_promise = 1e-5;
/// The rest of a fold's time is for predicting.
constexpr double training_share = 0.85;
/// On some tables the lead is the slowest and not the best, so it leaves up to this share to quick models.
constexpr double spared_share = 0.3;

bool is_booster(const Entrant& entrant) {
  return entrant.name.find("GBM") != std::string::npos || entrant.name.find("Boost") != std::string::npos;
}

/// The names of a family's models differ only in their endings.
bool are_siblings(const Entrant& one, const Entrant& other) {
  constexpr size_t stem = 7;
  return &one != &other && one.name.compare(0, stem, other.name, 0, stem) == 0;
}

bool has_started(const Entrant& entrant) { return static_cast<int>(entrant.waiting.size()) < entrant.folds; }

/// Sums over rows that tell how far a mix should move towards another prediction.
struct Pull {
  double error = 0;
  double along = 0;
  double distance = 0;

  void add(const learn::Goal& goal, size_t row, std::span<const double> mix, std::span<const double> other) {
    const double weight = goal.weights.empty() ? 1 : goal.weights[row];
    for (size_t k = 0; k < mix.size(); ++k) {
      const double label = goal.labels[row];
      const double miss = (mix.size() == 1 ? label : static_cast<size_t>(label) == k ? 1 : 0) - mix[k];
      const double step = other[k] - mix[k];
      error += weight * miss * miss;
      along += weight * miss * step;
      distance += weight * step * step;
    }
  }
  double share() const { return distance > 0 ? std::clamp(along / distance, 0.0, 1.0) : 0; }
  double gain() const { return error > 0 ? share() * (2 * along - share() * distance) / error : 0; }
};

void mix_in(const learn::Goal& goal, const learn::Predictions& other, learn::Predictions& mix) {
  if (mix.values.empty()) mix = other;
  Pull pull;
  for (size_t row = 0; row < mix.rows(); ++row) pull.add(goal, row, mix.row(row), other.row(row));
  const double share = pull.share();
  for (size_t i = 0; i < mix.values.size(); ++i) mix.values[i] += share * (other.values[i] - mix.values[i]);
}

/// How many of the entrant's folds the cluster could run at once.
double width_for(const Entrant& entrant, const std::vector<Node>& nodes) {
  int width = 0;
  for (const Node& node : nodes)
    width += copies_that_fit(entrant.waiting.front().bundle, node.total, entrant.folds * 100);
  return std::max(width, 1);
}

double fold_seconds(const Entrant& entrant) {
  if (entrant.results.empty()) return entrant.estimated_seconds;
  return entrant.seconds() / static_cast<double>(entrant.results.size());
}

/// For its waiting folds, if it had the cluster to itself.
double seconds_needed(const Entrant& entrant, const std::vector<Node>& nodes) {
  return fold_seconds(entrant) *
         std::ceil(static_cast<double>(entrant.waiting.size()) / width_for(entrant, nodes));
}

}  // namespace

Schedule::Schedule(std::span<Entrant> entrants, learn::Goal goal, bool has_limit)
    : entrants_(entrants),
      goal_(goal),
      has_limit_(has_limit),
      is_mixed_(entrants.size()),
      gains_(entrants.size()) {
  review();
}

void Schedule::review() {
  if (!has_limit_) return;
  for (size_t i = 0; i < entrants_.size(); ++i) {
    if (is_mixed_[i] || entrants_[i].out_of_fold.values.empty()) continue;
    mix_in(goal_, entrants_[i].out_of_fold, mix_);
    is_mixed_[i] = true;
  }
  for (size_t i = 0; i < entrants_.size() && !mix_.values.empty(); ++i) {
    if (entrants_[i].waiting.empty()) continue;
    Pull pull;
    for (const learn::FoldResult& result : entrants_[i].results) {
      const std::vector<uint32_t>& rows = result.fold.held_out;
      for (size_t k = 0; k < rows.size(); ++k)
        pull.add(goal_, rows[k], mix_.row(rows[k]), result.predictions.row(k));
    }
    gains_[i] = pull.gain();
  }
}

/// The booster that goes first, so that a good model is ready early. None once a model is complete.
const Entrant* Schedule::lead() const {
  const Entrant* found = nullptr;
  for (const Entrant& entrant : entrants_) {
    if (entrant.is_complete()) return nullptr;
    if (is_booster(entrant) && entrant.failure.empty() &&
        (found == nullptr || entrant.identity.starts_with("LightGBM\n")))
      found = &entrant;
  }
  return found;
}

double Schedule::promise_of(size_t index) const {
  const Entrant& entrant = entrants_[index];
  if (!entrant.results.empty() && !mix_.values.empty()) return std::max(gains_[index], least_promise);
  double promise = is_booster(entrant) ? booster_promise : other_promise;
  for (const Entrant& other : entrants_) {
    if (are_siblings(entrant, other) && has_started(other)) promise *= sibling_share;
  }
  return promise;
}

Entrant* Schedule::next(double seconds_left, const std::vector<Node>& nodes) const {
  const auto urgency = [&](size_t index) {
    const Entrant& entrant = entrants_[index];
    if (!has_limit_) return entrant.estimated_seconds;
    if (&entrant == lead()) return HUGE_VAL;
    // Folds that must be cut short bring less than they promise.
    const double fits = std::min(1.0, seconds_left / seconds_needed(entrant, nodes));
    const double cost = fold_seconds(entrant) * static_cast<double>(entrant.waiting.size());
    return promise_of(index) * fits * fits / std::max(cost, 1e-3);
  };
  Entrant* chosen = nullptr;
  double highest = 0;
  for (size_t index = 0; index < entrants_.size(); ++index) {
    if (entrants_[index].waiting.empty()) continue;
    if (const double value = urgency(index); chosen == nullptr || value > highest) {
      chosen = &entrants_[index];
      highest = value;
    }
  }
  return chosen;
}

double Schedule::allowance(const Entrant& entrant, double seconds_left,
                           const std::vector<Node>& nodes) const {
  // Folds of one length that are started as seats come free are all done after so many such lengths.
  const double lengths = 1 + static_cast<double>(entrant.waiting.size() - 1) / width_for(entrant, nodes);
  double spared = 0;
  for (const Entrant& other : entrants_) {
    if (&entrant != lead() || &other == &entrant || other.waiting.empty()) continue;
    const double needed = seconds_needed(other, nodes);
    if (needed < spared_share * seconds_left) spared += needed;
  }
  return training_share * (seconds_left - std::min(spared, spared_share * seconds_left)) / lengths;
}

}  // namespace rt::bagging
