#pragma once

#include <rt/bagging/bagging.hpp>

namespace rt::jobs {

/// Shows bagging's progress on standard error: a bar for a terminal, and a line a fold elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay(std::string model, bool is_terminal)
      : model_(std::move(model)), is_terminal_(is_terminal) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase_bar(); }

  void show(const bagging::Progress& progress);

 private:
  void erase_bar() const;

  std::string model_;
  bool is_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace rt::jobs
