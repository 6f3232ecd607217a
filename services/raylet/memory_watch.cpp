#include "memory_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace rt::raylet {

std::optional<std::string> MemoryWatch::look() {
  if (threshold_ >= 1) return std::nullopt;
  if (!gauge_) gauge_.emplace();
  const machine::MemoryUse use = gauge_->read();
  // More than one core can fault in.
  constexpr double bytes_a_second = 8.0 * limits::gib;
  static const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  const double room_bytes = (threshold_ - use.share()) * static_cast<double>(use.limit_bytes);
  pause_ = std::clamp<Duration>(from_seconds(room_bytes / (bytes_a_second * cores)), shortest_pause, 2s);
  if (use.share() < threshold_) return std::nullopt;
  return fmt::format("{} of the {}'s {} are in use, which passes --memory-threshold {}",
                     format_bytes(use.used_bytes), use.is_cgroup ? "cgroup" : "host",
                     format_bytes(use.limit_bytes), threshold_);
}

}  // namespace rt::raylet
