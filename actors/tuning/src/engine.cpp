#include "engine.hpp"

#include <algorithm>
#include <cmath>

#include "searchers.hpp"

namespace rt::tuning {

using State = Trial::State;

Engine::Engine(const Space& space, const Options& options, const std::vector<Change>& history,
               Listener listener)
    : space_(space),
      options_(options),
      listener_(std::move(listener)),
      policy_(make_policy(options, trials_)),
      planned_(options.trials.value_or(0)) {
  if (options.searcher == Searcher::grid)
    planned_ = static_cast<int>(std::min<size_t>(
        options.trials.value_or(max_trials), options.first.size() + grid_size(space, options.grid_points)));
  for (const Change& change : history) std::visit([this](const auto& each) { apply(each); }, change);
  for (const Trial& trial : trials_) {
    if (trial.state == State::running) apply(Moved{trial.id, State::waiting});
  }
}

void Engine::make(const Change& change) {
  std::visit([this](const auto& each) { apply(each); }, change);
  listener_(change);
}

void Engine::apply(const Added& added) {
  Trial fresh{.id = static_cast<int>(trials_.size()) + 1, .config = added.config, .parent = added.parent};
  if (added.parent != 0) fresh.curve = {trial(added.parent).curve.at(trial(added.parent).curve.size() - 1)};
  started_ += added.parent == 0 ? 1 : 0;
  ++counts_[State::waiting];
  waiting_.insert(fresh.id);
  trials_.push_back(std::move(fresh));
}

bool Engine::is_better(const Trial& trial) const {
  return is_scored(trial) &&
         (best_ == 0 || merit(options_.mode, *trial.score) > merit(options_.mode, *best()->score));
}

void Engine::apply(const Reported& reported) {
  Trial& trial = trials_.at(reported.trial - 1);
  const double score = reported.metrics.at(options_.metric);
  const double before = trial.curve.empty() ? -HUGE_VAL : trial.time();
  if (reported.time == before) trial.curve.pop_back();
  trial.curve.emplace_back(reported.time, score);
  if (!trial.score || merit(options_.mode, score) > merit(options_.mode, *trial.score)) {
    trial.score = score;
    trial.metrics = reported.metrics;
    trial.scored_at = reported.at;
  }
  if (is_better(trial)) best_ = trial.id;
  seconds_ = std::max(seconds_, reported.at);
  last_verdict_ = policy_->judge(trial, before);
}

void Engine::apply(const Moved& moved) {
  Trial& trial = trials_.at(moved.trial - 1);
  --counts_[std::exchange(trial.state, moved.state)];
  ++counts_[moved.state];
  moved.state == State::waiting ? void(waiting_.insert(trial.id)) : void(waiting_.erase(trial.id));
  trial.seconds += moved.seconds;
  trial.cause = moved.cause;
  seconds_ = std::max(seconds_, moved.at);
  if (moved.state != State::failed || best_ != trial.id) return;
  best_ = 0;
  for (const Trial& other : trials_) {
    if (is_better(other)) best_ = other.id;
  }
}

Config Engine::propose() const {
  const auto index = static_cast<size_t>(started_);
  if (index < options_.first.size()) return options_.first[index];
  if (options_.searcher == Searcher::grid)
    return grid_point(space_, options_.grid_points, index - options_.first.size());
  Random random = random_for(options_.seed, index);
  return options_.searcher == Searcher::tpe ? suggest(space_, options_.mode, trials_, random)
                                            : draw(space_, random);
}

int Engine::next() {
  if (waiting_.empty()) {
    const bool is_closed = started_ >= (planned_ > 0 ? planned_ : max_trials);
    const std::optional<Move> chosen = policy_->next(is_closed);
    if (!chosen && is_closed) return 0;
    if (!chosen) {
      make(Added{propose()});
    } else if (chosen->donor != 0) {
      Random random = random_for(options_.seed, max_trials + trials_.size());
      make(Moved{chosen->trial, State::stopped});
      make(Added{perturb(space_, trial(chosen->donor).config, random), chosen->donor});
    } else {
      waiting_.insert(chosen->trial);
    }
  }
  const int id = *waiting_.begin();
  make(Moved{id, State::running});
  return id;
}

State Engine::report(const Reported& report) {
  const Trial& reporter = trial(report.trial);
  if (!reporter.curve.empty() && report.time < reporter.time()) return State::running;
  make(report);
  if (report.time >= options_.max_time.value_or(HUGE_VAL)) return State::finished;
  return last_verdict_ == Verdict::go_on   ? State::running
         : last_verdict_ == Verdict::pause ? State::paused
                                           : State::stopped;
}

bool Engine::has_reached_target() const {
  return options_.target && best_ != 0 &&
         merit(options_.mode, *best()->score) >= merit(options_.mode, *options_.target);
}

Progress Engine::progress() const {
  const auto count = [&](State state) { return counts_.contains(state) ? counts_.at(state) : 0; };
  const int unfinished = count(State::running) + count(State::waiting) +
                         (options_.scheduler == Scheduler::pbt ? count(State::paused) : 0);
  return {std::max(0, started_ - unfinished),
          planned_,
          count(State::running),
          count(State::failed),
          seconds_,
          best()};
}

}  // namespace rt::tuning
