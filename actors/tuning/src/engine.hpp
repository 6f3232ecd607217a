/// A study's decisions. It has no clock, file or cluster: all that changes it is a Change, which can be
/// stored.
#pragma once

#include <set>

#include "schedulers.hpp"

namespace rt::tuning {

struct Added {
  Config config;
  int parent = 0;
};
struct Reported {
  int trial = 0;
  double time = 0;
  /// In seconds of the study.
  double at = 0;
  Metrics metrics;
};
/// A trial has begun or ceased to run.
struct Moved {
  int trial = 0;
  Trial::State state = Trial::State::running;
  /// Of this run of the trial, and of the study.
  double seconds = 0;
  double at = 0;
  std::string cause{};
};
using Change = std::variant<Added, Reported, Moved>;

class Engine {
 public:
  using Listener = std::function<void(const Change&)>;

  /// The space and the options outlive it. Trials that `history` leaves running wait to run again.
  Engine(const Space& space, const Options& options, const std::vector<Change>& history, Listener listener);
  Engine(const Engine&) = delete;

  /// A trial that is to run now, or 0 if none can yet.
  int next();
  /// The report has the metric, and that is finite. A time that the trial has passed before is not judged
  /// again. Unless the trial goes on, it is for the caller to `move` it to the state that this gives.
  Trial::State report(const Reported& report);
  void move(const Moved& moved) { make(moved); }

  const std::vector<Trial>& trials() const { return trials_; }
  const Trial& trial(int id) const { return trials_.at(id - 1); }
  /// Null if there is none. A trial that has failed does not count.
  const Trial* best() const { return best_ == 0 ? nullptr : &trial(best_); }
  bool has_reached_target() const;
  Progress progress() const;
  double seconds() const { return seconds_; }

 private:
  void make(const Change& change);
  void apply(const Added& added);
  void apply(const Reported& reported);
  void apply(const Moved& moved);
  bool is_better(const Trial& trial) const;
  Config propose() const;

  const Space& space_;
  const Options& options_;
  Listener listener_;
  std::vector<Trial> trials_;
  std::unique_ptr<Policy> policy_;
  /// 0 if it is open.
  int planned_ = 0;
  /// Those with no parent.
  int started_ = 0;
  std::map<Trial::State, int> counts_;
  std::set<int> waiting_;
  int best_ = 0;
  double seconds_ = 0;
  Verdict last_verdict_ = Verdict::go_on;
};

}  // namespace rt::tuning
