#pragma once

#include <rt/bagging/train.hpp>

#include "live_lines.hpp"

namespace rt::jobs {

/// Shows a training on standard error: a live leaderboard on a terminal, and a line a fold elsewhere.
class ProgressDisplay {
 public:
  /// The terminal's size, or zeros if there is none.
  ProgressDisplay(size_t columns, size_t lines) : live_(columns), lines_(lines) {}

  void show(const bagging::Progress& progress);
  void show(const std::vector<bagging::Standing>& standings);
  /// Prints a line that stays.
  void say(const std::string& line) { live_.say(line); }

 private:
  LiveLines live_;
  size_t lines_;
  bagging::Progress last_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace rt::jobs
