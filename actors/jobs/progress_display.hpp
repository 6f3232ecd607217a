#pragma once

#include <rt/bagging/train.hpp>

namespace rt::jobs {

/// Shows a training on standard error: a live leaderboard on a terminal, and a line a fold elsewhere.
class ProgressDisplay {
 public:
  /// The terminal's size, or zeros if there is none.
  ProgressDisplay(size_t columns, size_t lines) : columns_(columns), lines_(lines) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { draw({}); }

  void show(const bagging::Progress& progress);
  void show(const std::vector<bagging::Standing>& standings);
  /// Prints a line that stays.
  void say(const std::string& line);

 private:
  /// Puts `lines` in the place of those that were drawn last, below `lasting`.
  void draw(const std::vector<std::string>& lines, const std::string& lasting = "");

  size_t columns_;
  size_t lines_;
  std::vector<std::string> drawn_;
  bagging::Progress last_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace rt::jobs
