#pragma once

#include <chrono>
#include <cmath>

namespace rt::bagging {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A moment on the clock of `seconds_now`, or never.
struct Deadline {
  double at = HUGE_VAL;

  bool is_set() const { return std::isfinite(at); }
  double seconds_left() const { return at - seconds_now(); }
  /// When `share` of the time that is left will have passed.
  Deadline after(double share) const {
    return is_set() ? Deadline{at - (1 - share) * seconds_left()} : *this;
  }
};

}  // namespace rt::bagging
