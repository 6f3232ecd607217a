// Running a study on the cluster: starting the trials that the engine asks for, and telling it what they do.
#include <algorithm>
#include <cmath>

#include "board.hpp"
#include "capacity.hpp"
#include "common/causes.hpp"
#include "common/room.hpp"
#include "hub.hpp"
#include "remarks.hpp"
#include "store.hpp"
#include "troubles.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

using State = Trial::State;

constexpr Duration tick = 50ms;
constexpr Duration capacity_interval = 1s;
/// For a trial that was told to stop, before its worker is killed.
constexpr Duration time_to_obey = 10s;
constexpr int max_losses = 3;
/// A trial is remarked on when it has been silent for this long, and for many times as long as any other was.
constexpr Duration least_suspect_silence = 1min;
constexpr int suspect_factor = 10;
constexpr size_t max_cause_bytes = 8000;

std::string named(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "`" : ", `") + name + "`";
  return text.empty() ? "nothing" : text;
}

/// Without the name of the task, which is the trial's own.
std::string cause_in(const Error& error) {
  const std::string text = error.what();
  const size_t name_end = text.find("` ");
  return (text.starts_with("`trial ") || text.starts_with("task `trial ") ? "it " + text.substr(name_end + 2)
                                                                          : text)
      .substr(0, max_cause_bytes);
}

class Campaign {
 public:
  Campaign(const Space& space, const Options& options, const detail::Launch& launch)
      : space_(space),
        options_(options),
        launch_(launch),
        needs_(with_a_cpu(options.resources)),
        capacity_(checked_capacity_for(needs_, options)),
        store_(space, options),
        engine_(space, options, store_.take_history(), [this](const Change& change) { on_change(change); }),
        board_(space, options, engine_),
        troubles_([this](const std::string& notice) { board_.notify(notice); }),
        earlier_seconds_(engine_.seconds()) {
    if (!engine_.trials().empty())
      board_.notify("resuming the study in " + options.out + ", which has " +
                    std::to_string(engine_.trials().size()) + " trials");
    if (engine_.best() != nullptr) troubles_.on_success();
    for (const Trial& trial : engine_.trials()) {
      if (trial.state == State::finished || trial.state == State::stopped) note_best(trial.id);
    }
  }
  Campaign(const Campaign&) = delete;
  ~Campaign() {
    for (const auto& [number, run] : runs_) rt::cancel(run.task);
  }

  Result run() {
    while (!is_cut_short() && (start_trials(), !runs_.empty())) {
      store_.flush();
      board_.refresh(now());
      await_news();
      watch();
      give_up_if_hopeless(false);
    }
    interrupt_all();
    rt::get(hub_.call<&detail::Hub::close>());
    give_up_if_hopeless(true);
    return conclude();
  }

 private:
  /// One run of a trial, from its start or from a checkpoint.
  struct Run {
    int trial = 0;
    Ref<void> task{};
    Instant started_at;
    Instant heard_at;
    /// Set once its fate is settled, and only its end is awaited.
    Instant kill_at = never;
    /// Stands in for a time key.
    double reports = 0;
    bool has_scored = false;
    std::set<std::string> other_names{};
  };

  static Resources with_a_cpu(Resources resources) {
    resources.cpus = resources.cpus.value_or(1);
    return resources;
  }

  double now() const { return earlier_seconds_ + seconds(Clock::now() - start_); }

  bool is_cut_short() const {
    return engine_.has_reached_target() ||
           now() - earlier_seconds_ >= options_.time_limit.value_or(HUGE_VAL) ||
           (options_.should_stop && options_.should_stop());
  }

  void start_trials() {
    if (Clock::now() >= capacity_at_) {
      // With none, one trial waits, and the scheduler says why.
      capacity_ = std::max(1, capacity_for(needs_, options_));
      capacity_at_ = Clock::now() + capacity_interval;
    }
    for (int id = 0; std::ssize(runs_) < capacity_ && (id = engine_.next()) != 0;) start(engine_.trial(id));
  }

  void start(const Trial& trial) {
    Checkpoint checkpoint = store_.checkpoint(trial.id);
    if (!checkpoint.bytes && trial.parent != 0) {
      checkpoint = store_.checkpoint(trial.parent);
      if (!checkpoint.bytes)
        throw InvalidArgument(
            "population-based training copies one trial's checkpoint to another, and trial " +
            std::to_string(trial.parent) + " has reported none");
      store_.keep_checkpoint(trial.id, checkpoint);
    }
    if (!checkpoint.bytes && !trial.curve.empty() && options_.scheduler >= Scheduler::asha_pausing &&
        !std::exchange(has_missed_checkpoint_, true))
      board_.notify("trial " + std::to_string(trial.id) +
                    " has reported no checkpoint, so it starts again from the beginning");
    detail::Seat seat{hub_, trial.id, ++last_run_, checkpoint.bytes, needs_};
    rt::Options how{.name = "trial " + std::to_string(trial.id),
                    .cpus = 0,
                    .retries = 0,
                    .timeout = options_.trial_timeout};
    if (options_.bundles > 0) {
      // All or none, so no trial holds what another waits for.
      seat.placement =
          rt::reserve(std::vector(options_.bundles, needs_), options_.strategy).first(options_.bundles);
      how.placement = seat.placement.of(0);
    } else {
      how = common::holding(needs_, how);
    }
    runs_[seat.run] = {trial.id,       launch_(how, trial.config, seat), Clock::now(), Clock::now(), never,
                       checkpoint.time};
  }

  void await_news() {
    std::vector<Ref<void>> awaited{words_.ready()};
    for (const auto& [number, run] : runs_) awaited.push_back(run.task);
    if (rt::wait(awaited, 1, tick).ready.empty()) return;
    for (const Ref<void>& ready : rt::wait(awaited, awaited.size(), 0).ready) {
      if (ready != awaited[0]) {
        on_end(
            runs_
                .extract(std::ranges::find(runs_, ready, [](const auto& entry) { return entry.second.task; }))
                .mapped());
        continue;
      }
      std::vector<detail::Answer> answers;
      for (detail::Word& word : rt::get(words_)) answers.push_back({word.ticket, on_word(word)});
      words_ = hub_.call<&detail::Hub::exchange>(answers);
    }
  }

  /// Whether the trial is to go on.
  bool on_word(detail::Word& word) {
    const auto found = runs_.find(word.run);
    if (found == runs_.end()) return false;
    Run& run = found->second;
    if (word.text) {
      store_.log(run.trial, *word.text);
      logged_.insert(run.trial);
    }
    if (run.kill_at != never || word.text) return run.kill_at == never;
    if (word.failure) return settle(run, State::failed, word.failure->substr(0, max_cause_bytes));
    longest_silence_ = std::max(longest_silence_, Clock::now() - std::exchange(run.heard_at, Clock::now()));
    if (!word.metrics.contains(options_.metric)) {
      for (const auto& [name, value] : word.metrics) {
        if (run.other_names.size() < max_metrics) run.other_names.insert(name);
      }
      return true;
    }
    run.has_scored = true;
    const std::string key = options_.time_key.empty() ? "epoch" : options_.time_key;
    if (!options_.time_key.empty() && !word.metrics.contains(key)) {
      for (const auto& [name, value] : word.metrics) run.other_names.insert(name);
      return settle(run, State::failed,
                    "it reported " + named(run.other_names) + ", but not the study's time key `" + key + "`");
    }
    const double time = word.metrics.contains(key) ? word.metrics.at(key) : ++run.reports;
    for (const auto& [name, value] :
         {std::pair(options_.metric, word.metrics.at(options_.metric)), {key, time}}) {
      if (!std::isfinite(value))
        return settle(run, State::failed,
                      "it reported `" + name + "` as " + (std::isnan(value) ? "NaN" : "infinity"));
    }
    const State state = engine_.report({run.trial, time, now(), std::move(word.metrics)});
    if (word.checkpoint) store_.keep_checkpoint(run.trial, {time, rt::put(*word.checkpoint)});
    board_.on_report(engine_.trial(run.trial));
    return state == State::running || settle(run, state);
  }

  /// Gives false, which is what the trial is told.
  bool settle(Run& run, State state, const std::string& cause = "") {
    run.kill_at = Clock::now() + time_to_obey;
    engine_.move({run.trial, state, seconds(Clock::now() - run.started_at), now(), cause});
    if (state == State::waiting) return false;
    if (state == State::failed) {
      troubles_.on_failure(engine_.trial(run.trial),
                           logged_.contains(run.trial) ? store_.log_path(run.trial) : "");
    } else {
      troubles_.on_success();
    }
    return false;
  }

  void on_change(const Change& change) {
    store_.append(change);
    const auto* moved = std::get_if<Moved>(&change);
    if (moved != nullptr && moved->state > State::paused) note_best(moved->trial);
  }

  /// Of the trials that have ended, only the best keeps its checkpoint.
  void note_best(int ended) {
    const int best = engine_.best() != nullptr ? engine_.best()->id : 0;
    kept_.insert(ended);
    std::erase_if(kept_, [&](int id) {
      if (id != best) store_.drop_checkpoint(id);
      return id != best;
    });
  }

  void on_end(Run& run) {
    std::string cause;
    bool has_lost_node = false;
    try {
      rt::get(run.task);
    } catch (const Timeout&) {
      cause = "it ran for over " + duration_text(options_.trial_timeout.value_or(0)) +
              ", which is its `trial_timeout`";
    } catch (const Error& error) {
      cause = cause_in(error);
      has_lost_node = common::is_loss_of_node(error);
      if (run.kill_at == never && common::is_a<Unschedulable>(error)) {
        settle(run, State::waiting);
        interrupt_all();
        conclude();
        throw;
      }
    }
    if (run.kill_at != never) return;
    if (has_lost_node && ++losses_[run.trial] <= max_losses) {
      board_.notify("trial " + std::to_string(run.trial) + " has lost a node, and runs again");
      return void(settle(run, State::waiting));
    }
    const Trial& trial = engine_.trial(run.trial);
    if (cause.empty() && !run.has_scored && !trial.score && trial.parent == 0) {
      cause = run.other_names.empty() ? "it ended and never reported `" + options_.metric + "`"
                                      : "it reported " + named(run.other_names) +
                                            ", but the study's metric is `" + options_.metric + "`";
    }
    settle(run, cause.empty() ? State::finished : State::failed, cause);
  }

  void watch() {
    const Instant instant = Clock::now();
    for (auto& [number, run] : runs_) {
      if (instant >= run.kill_at) rt::cancel(run.task);
      const Duration silence = instant - run.heard_at;
      if (options_.trial_timeout ||
          silence < std::max(least_suspect_silence, suspect_factor * longest_silence_))
        continue;
      longest_silence_ = silence;
      board_.notify("trial " + std::to_string(run.trial) + " has reported nothing for " +
                    duration_text(seconds(silence)) + "; `trial_timeout` would end one that hangs");
    }
  }

  void interrupt_all() {
    for (auto& [number, run] : runs_) {
      if (run.kill_at == never) settle(run, State::waiting);
      rt::cancel(run.task);
      // One that has just failed would otherwise be printed as an error that nothing read.
      try {
        rt::get(run.task);
      } catch (const Error&) {
      }
    }
    runs_.clear();
  }

  void give_up_if_hopeless(bool is_over) {
    const bool others_report =
        is_over ? engine_.best() != nullptr : std::ranges::any_of(runs_, [](const auto& entry) {
          return entry.second.has_scored && entry.second.kill_at == never;
        });
    const std::vector<int> failed = troubles_.hopeless(is_over, others_report);
    if (failed.empty()) return;
    interrupt_all();
    conclude();
    // The fault is not theirs, so they run again when the study resumes.
    for (const int id : failed) engine_.move({id, State::waiting});
    store_.flush();
    throw TaskError(troubles_.error());
  }

  Result conclude() {
    store_.flush();
    board_.refresh(now(), true);
    Result result{.metric = options_.metric, .space = space_, .trials = engine_.trials(), .seconds = now()};
    if (const Trial* best = engine_.best()) {
      troubles_.on_success();
      result.best = *best;
      result.remarks = remarks_on(result, options_);
      if (const Checkpoint last = store_.checkpoint(best->id); last.bytes)
        result.best_checkpoint = rt::get(last.bytes);
    }
    store_.write_exports(result);
    return result;
  }

  const Space& space_;
  const Options& options_;
  const detail::Launch& launch_;
  Resources needs_;
  int capacity_;
  Instant capacity_at_ = Clock::now() + capacity_interval;
  Store store_;
  Engine engine_;
  Board board_;
  Troubles troubles_;
  double earlier_seconds_;
  Instant start_ = Clock::now();
  Actor<detail::Hub> hub_ = rt::with({.node = context().node}).spawn<detail::Hub>();
  Ref<std::vector<detail::Word>> words_ = hub_.call<&detail::Hub::exchange>(std::vector<detail::Answer>());
  std::map<uint64_t, Run> runs_;
  uint64_t last_run_ = 0;
  std::map<int, int> losses_;
  std::set<int> kept_;
  std::set<int> logged_;
  Duration longest_silence_{};
  bool has_missed_checkpoint_ = false;
};

}  // namespace

Result detail::run(const Space& space, const Options& options, const Launch& launch) {
  check(space, options);
  return Campaign(space, options, launch).run();
}

}  // namespace rt::tuning
