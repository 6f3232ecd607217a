#include "schedulers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "searchers.hpp"

namespace rt::tuning {
namespace {

using State = Trial::State;

constexpr double rounding = 1e-9;

bool has_reached(const Trial& trial, double time) {
  return !trial.curve.empty() && trial.time() >= time - rounding;
}
bool is_under_way(const Trial& trial) {
  return trial.state == State::running || trial.state == State::waiting;
}

class Base : public Policy {
 public:
  Base(const Options& options, const std::vector<Trial>& trials) : options_(options), trials_(trials) {}

 protected:
  /// Of its first report from that time on, which it must have.
  double merit_at(const Trial& trial, double time) const {
    return merit(options_.mode,
                 std::ranges::lower_bound(trial.curve, time - rounding, {}, &std::pair<double, double>::first)
                     ->second);
  }
  const Trial& trial_of(int id) const { return trials_[id - 1]; }

  const Options& options_;
  const std::vector<Trial>& trials_;
};

/// Stops a trial whose best so far is under the median of the others' means up to the same time.
class Median final : public Base {
 public:
  using Base::Base;

  Verdict judge(const Trial& trial, double) override {
    constexpr size_t least_rivals = 3;
    constexpr size_t most_rivals = 200;
    std::vector<double>& sums = sums_[trial.id];
    sums.resize(trial.curve.size() - 1);
    sums.push_back((sums.empty() ? 0 : sums.back()) + merit(options_.mode, trial.curve.back().second));
    if (!has_reached(trial, options_.grace)) return Verdict::go_on;
    std::vector<double> means;
    for (auto other = trials_.rbegin(); other != trials_.rend() && means.size() < most_rivals; ++other) {
      if (other->id == trial.id || other->state == State::failed || !has_reached(*other, trial.time()))
        continue;
      const size_t count =
          std::ranges::upper_bound(other->curve, trial.time(), {}, &std::pair<double, double>::first) -
          other->curve.begin();
      if (count > 0) means.push_back(sums_.at(other->id).at(count - 1) / static_cast<double>(count));
    }
    if (means.size() < least_rivals) return Verdict::go_on;
    std::ranges::sort(means);
    const double median = std::midpoint(means[(means.size() - 1) / 2], means[means.size() / 2]);
    return merit(options_.mode, *trial.score) < median ? Verdict::stop : Verdict::go_on;
  }

 private:
  std::map<int, std::vector<double>> sums_;
};

/// Asynchronous successive halving. A trial passes a rung if it is in the best 1/η of those that have reached
/// it.
class Asha final : public Base {
 public:
  using Base::Base;

  Verdict judge(const Trial& trial, double before) override {
    Verdict verdict = Verdict::go_on;
    for (size_t index = 0; has_reached(trial, time_of(index)) &&
                           time_of(index) < options_.max_time.value_or(HUGE_VAL) - rounding;
         ++index) {
      if (before >= time_of(index) - rounding) continue;
      if (index >= rungs_.size()) rungs_.resize(index + 1);
      std::vector<Entry>& rung = rungs_[index];
      // Of equals, the earlier is the better.
      const Entry entry{merit(options_.mode, trial.curve.back().second), trial.id};
      const size_t place =
          std::ranges::upper_bound(rung, entry.merit, std::greater(), &Entry::merit) - rung.begin();
      rung.insert(rung.begin() + static_cast<ptrdiff_t>(place), entry);
      verdict = place < passing(rung) ? Verdict::go_on : pauses() ? Verdict::pause : Verdict::stop;
    }
    return verdict;
  }

  std::optional<Move> next(bool is_closed) override {
    for (size_t index = pauses() ? rungs_.size() : 0; index-- > 0;) {
      const std::vector<Entry>& rung = rungs_[index];
      // At the end, the best of the highest rung goes on even if it has too few rivals.
      const bool is_last_hope =
          is_closed && index + 1 == rungs_.size() && std::ranges::none_of(trials_, is_under_way);
      for (size_t place = 0; place < std::max<size_t>(passing(rung), is_last_hope ? 1 : 0); ++place) {
        const Trial& trial = trial_of(rung[place].trial);
        if (trial.state == State::paused && !has_reached(trial, time_of(index + 1))) return Move{trial.id};
      }
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    double merit;
    int trial;
  };

  bool pauses() const { return options_.scheduler == Scheduler::asha_pausing; }
  double time_of(size_t rung) const {
    return options_.grace * std::pow(options_.reduction, static_cast<double>(rung));
  }
  /// A pause can be undone, so it need not give the benefit of the doubt.
  size_t passing(const std::vector<Entry>& rung) const {
    const auto count = static_cast<size_t>(static_cast<double>(rung.size()) / options_.reduction + rounding);
    return pauses() ? count : std::max<size_t>(count, 1);
  }

  std::vector<std::vector<Entry>> rungs_;
};

/// Brackets of successive halving, from the boldest to one that stops nothing, and then again. A rung waits
/// for all its trials, while free workers start on the next bracket.
class Hyperband final : public Base {
 public:
  Hyperband(const Options& options, const std::vector<Trial>& trials)
      : Base(options, trials),
        most_rungs_(static_cast<int>(
            std::log(*options.max_time / options.grace) / std::log(options.reduction) + rounding)) {}

  Verdict judge(const Trial& trial, double before) override {
    const Bracket& bracket = bracket_of(trial.id);
    for (int left = bracket.rungs; left > 0; --left) {
      if (before < time_of(left) - rounding && has_reached(trial, time_of(left))) return Verdict::pause;
    }
    return Verdict::go_on;
  }

  std::optional<Move> next(bool is_closed) override {
    if (!trials_.empty()) bracket_of(trials_.back().id);
    for (Bracket& bracket : brackets_) {
      if (bracket.is_settled || (!is_closed && bracket.end > std::ssize(trials_) + 1)) continue;
      if (const std::optional<Move> move = promote(bracket)) return move;
    }
    return std::nullopt;
  }

 private:
  struct Bracket {
    /// Ids.
    int first = 1;
    int end = 1;
    int rungs = 0;
    bool is_settled = false;
  };

  /// Of the rung that has so many, itself included, before the end.
  double time_of(int left) const { return *options_.max_time / std::pow(options_.reduction, left); }

  const Bracket& bracket_of(int id) {
    while (brackets_.empty() || brackets_.back().end <= id) {
      const int first = brackets_.empty() ? 1 : brackets_.back().end;
      const int rungs = most_rungs_ - static_cast<int>(brackets_.size()) % (most_rungs_ + 1);
      const double size =
          std::ceil((most_rungs_ + 1.0) / (rungs + 1) * std::pow(options_.reduction, rungs) - rounding);
      brackets_.push_back({first, first + static_cast<int>(std::min<double>(size, max_trials)), rungs});
    }
    return *std::ranges::upper_bound(brackets_, id, {}, &Bracket::end);
  }

  std::optional<Move> promote(Bracket& bracket) const {
    std::vector<const Trial*> cohort;
    for (int id = bracket.first; id < bracket.end && id <= std::ssize(trials_); ++id)
      cohort.push_back(&trial_of(id));
    for (int left = bracket.rungs; left > 0; --left) {
      const double time = time_of(left);
      if (std::ranges::any_of(
              cohort, [&](const Trial* trial) { return is_under_way(*trial) && !has_reached(*trial, time); }))
        return std::nullopt;
      const auto passing = std::max<size_t>(
          1, static_cast<size_t>(static_cast<double>(cohort.size()) / options_.reduction + rounding));
      std::erase_if(cohort, [&](const Trial* trial) { return !has_reached(*trial, time); });
      std::ranges::stable_sort(cohort, std::greater(),
                               [&](const Trial* trial) { return merit_at(*trial, time); });
      cohort.resize(std::min(cohort.size(), passing));
      for (const Trial* trial : cohort) {
        if (trial->state == State::paused && !has_reached(*trial, time_of(left - 1))) return Move{trial->id};
      }
    }
    bracket.is_settled =
        std::ranges::none_of(cohort, [](const Trial* trial) { return is_under_way(*trial); });
    return std::nullopt;
  }

  int most_rungs_;
  std::vector<Bracket> brackets_;
};

/// Population-based training in generations. When all have ended one, the worst quarter give way to changed
/// copies of the best quarter.
class Population final : public Base {
 public:
  using Base::Base;

  Verdict judge(const Trial& trial, double before) override {
    return generation_at(trial.time()) > generation_at(std::max(before, 0.0)) ? Verdict::pause
                                                                              : Verdict::go_on;
  }

  std::optional<Move> next(bool is_closed) override {
    if (!is_closed) return std::nullopt;
    if (moves_.empty() && std::ranges::none_of(trials_, is_under_way)) plan_generation();
    if (moves_.empty()) return std::nullopt;
    const Move move = moves_.back();
    moves_.pop_back();
    return move;
  }

 private:
  int64_t generation_at(double time) const { return static_cast<int64_t>(time / options_.grace + rounding); }

  void plan_generation() {
    std::vector<const Trial*> paused;
    for (const Trial& trial : trials_) {
      if (trial.state == State::paused) paused.push_back(&trial);
    }
    if (paused.empty()) return;
    // After an interruption, those that are behind catch up first.
    const auto generation_of = [&](const Trial* trial) { return generation_at(trial->time()); };
    const int64_t generation = generation_of(*std::ranges::min_element(paused, {}, generation_of));
    const bool is_level =
        std::erase_if(paused, [&](const Trial* trial) { return generation_of(trial) > generation; }) == 0;
    std::ranges::stable_sort(paused, std::greater(),
                             [&](const Trial* trial) { return merit_at(*trial, trial->time()); });
    const size_t replaced = is_level && paused.size() > 1 ? std::max<size_t>(1, paused.size() / 4) : 0;
    Random random = random_for(options_.seed, ~static_cast<uint64_t>(generation));
    // The copies are made first, while their donors still rest.
    for (size_t i = 0; i < paused.size(); ++i)
      moves_.push_back({paused[i]->id, i + replaced < paused.size() ? 0 : paused[random() % replaced]->id});
  }

  std::vector<Move> moves_;
};

}  // namespace

std::unique_ptr<Policy> make_policy(const Options& options, const std::vector<Trial>& trials) {
  switch (options.scheduler) {
    case Scheduler::median: return std::make_unique<Median>(options, trials);
    case Scheduler::asha:
    case Scheduler::asha_pausing: return std::make_unique<Asha>(options, trials);
    case Scheduler::hyperband: return std::make_unique<Hyperband>(options, trials);
    case Scheduler::pbt: return std::make_unique<Population>(options, trials);
    case Scheduler::fifo: break;
  }
  return std::make_unique<Policy>();
}

}  // namespace rt::tuning
