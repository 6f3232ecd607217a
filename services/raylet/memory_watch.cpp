#include "memory_watch.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace rt::raylet {

std::optional<std::string> MemoryWatch::look() {
  if (threshold_ >= 1) return std::nullopt;
  if (!gauge_) gauge_.emplace();
  const machine::MemoryUse use = gauge_->read();
  if (use.share() < threshold_) return std::nullopt;
  return fmt::format("{} of the {}'s {} are in use, which passes --memory-threshold {}",
                     format_bytes(use.used_bytes), use.is_cgroup ? "cgroup" : "host",
                     format_bytes(use.limit_bytes), threshold_);
}

}  // namespace rt::raylet
