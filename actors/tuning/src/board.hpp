#pragma once

#include <rt/rt.hpp>

#include "base/time.hpp"
#include "engine.hpp"

namespace rt::tuning {

/// Shows a study on the dashboard, and to its caller.
class Board {
 public:
  Board(const Space& space, const Options& options, const Engine& engine);

  void on_report(const Trial& trial);
  void notify(const std::string& notice) const;
  /// Unless forced, it does nothing if it has done so a moment ago.
  void refresh(double seconds, bool is_forced = false);

 private:
  void show_trials() const;
  void print(const Progress& progress);

  const Space& space_;
  const Options& options_;
  const Engine& engine_;
  Run run_;
  std::set<int> drawn_;
  std::optional<double> shown_best_;
  std::optional<double> printed_best_;
  Instant progress_at_;
  Instant tables_at_;
};

}  // namespace rt::tuning
