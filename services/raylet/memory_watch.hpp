#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"
#include "machine/memory.hpp"

namespace rt::raylet {

/// Tells when memory is so short that a worker must go, before the kernel picks one.
class MemoryWatch {
 public:
  /// With a `threshold` of 1 memory is never short.
  explicit MemoryWatch(double threshold) : threshold_(threshold) {}

  /// Says how short memory is, or nothing. It reads a few small files.
  std::optional<std::string> look();
  /// As long as memory could not run short in, going by the last look.
  Duration pause() const { return pause_; }

 private:
  static constexpr Duration shortest_pause = 100ms;

  double threshold_;
  Duration pause_ = shortest_pause;
  /// Made at the first look, which keeps it out of the raylet's start.
  std::optional<machine::MemoryGauge> gauge_;
};

}  // namespace rt::raylet
