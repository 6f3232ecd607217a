#pragma once

#include <rt/bagging/train.hpp>

#include "live_lines.hpp"

namespace rt::jobs {

/// Shows a training on standard error: a live leaderboard on a terminal, and a line a fold elsewhere.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(const Settings& settings)
      : live_(settings), lines_(static_cast<size_t>(settings.number("lines").value_or(0))) {}

  void show(const bagging::Progress& progress);
  void show(const std::vector<bagging::Standing>& standings);
  void note(const std::string& notice) { live_.note(notice); }

 private:
  LiveLines live_;
  size_t lines_;
  bagging::Progress last_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace rt::jobs
