#pragma once

#include <optional>
#include <string>

#include "machine/memory.hpp"

namespace rt::raylet {

/// Tells when memory is so short that a worker must go, before the kernel picks one.
class MemoryWatch {
 public:
  /// With a `threshold` of 1 memory is never short.
  explicit MemoryWatch(double threshold) : threshold_(threshold) {}

  /// Says how short memory is, or nothing. It reads a few small files.
  std::optional<std::string> look();

 private:
  double threshold_;
  /// Made at the first look, which keeps it out of the raylet's start.
  std::optional<machine::MemoryGauge> gauge_;
};

}  // namespace rt::raylet
