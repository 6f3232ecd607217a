#pragma once

#include <chrono>
#include <cstdint>

namespace rt {

using namespace std::chrono_literals;  // NOLINT(misc-unused-using-decls)

/// Every deadline is on the monotonic clock, so setting the date changes nothing.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::nanoseconds;

inline constexpr Instant never = Instant::max();

inline double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline Duration from_seconds(double count) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(count));
}

/// For `poll`: rounded up, never negative, and -1 for `never`.
inline int milliseconds_until(Instant deadline) {
  if (deadline == never) return -1;
  const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  return static_cast<int>(left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : left);
}

/// The date, for display alone.
inline int64_t unix_time_ms() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace rt
