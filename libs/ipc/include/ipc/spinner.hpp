#pragma once

#include <sched.h>

#include <algorithm>
#include <utility>

#include "base/time.hpp"

namespace rt::ipc {

/// Waits by yielding for a moment before a sleep, for as long as that pays.
///
/// A yield, unlike a plain spin, lets the other end run when it shares the core. But beside a busy process it
/// gives away a whole time slice, where a sleeper that is woken would run at once. So a slow yield turns
/// spinning off for a while, and for longer each time in a row.
class Spinner {
 public:
  /// Call it when a wait begins. Where waits are far apart, a sleep costs too small a share to risk a yield.
  void begin(Instant now) { is_dense_ = now - std::exchange(last_begun_, now) < sparse_from; }
  bool pays(Instant now) const { return is_dense_ && now >= resume_at_; }

  /// Returns the time afterwards.
  Instant yield(Instant now) {
    ::sched_yield();
    const Instant after = Clock::now();
    if (after - now < slow_yield) return after;
    rest_ = after - resume_at_ < calm_time ? std::min(4 * rest_, longest_rest) : shortest_rest;
    resume_at_ = after + rest_;
    return after;
  }

 private:
  static constexpr Duration sparse_from = 5ms;
  static constexpr Duration slow_yield = 1ms;
  static constexpr Duration shortest_rest = 4ms;
  static constexpr Duration longest_rest = 1s;
  static constexpr Duration calm_time = 50ms;

  Instant last_begun_;
  bool is_dense_ = false;
  Instant resume_at_;
  Duration rest_ = shortest_rest;
};

}  // namespace rt::ipc
