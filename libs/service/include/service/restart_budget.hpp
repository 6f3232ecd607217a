#pragma once

#include <cstddef>
#include <deque>

#include "base/time.hpp"

namespace rt::service {

/// Allows so many restarts in any window, so that a rare fault is survived and a lasting one is reported.
class RestartBudget {
 public:
  RestartBudget(size_t restarts, Duration window) : restarts_(restarts), window_(window) {}

  /// Counts a restart at `now`, or returns false if that would be one too many.
  bool spend(Instant now) {
    while (!recent_.empty() && now - recent_.front() >= window_) recent_.pop_front();
    if (recent_.size() >= restarts_) return false;
    recent_.push_back(now);
    return true;
  }

 private:
  size_t restarts_;
  Duration window_;
  std::deque<Instant> recent_;
};

}  // namespace rt::service
