/// What the host tells the kernels of plugins/kernels.cu.
#pragma once

#include <array>
#include <cstddef>
#include <rt/collective/types.hpp>

namespace rt::collective::device {

/// Each divides by the batch's `divisor` on the way.
enum class Kernel {
  /// Between numbers of the batch's `type`. With a divisor of 1 it keeps every bit.
  scale,
  /// From float32 to float16.
  narrow,
  /// From float16 to float32.
  widen,
};
inline constexpr std::array kernel_names{"rt_scale", "rt_narrow", "rt_widen"};

/// `from` and `to` are equal, or do not overlap.
struct Segment {
  const void* from;
  void* to;
  size_t count;
};

/// A kernel's one parameter. A row of the grid takes a segment.
struct Batch {
  static constexpr size_t capacity = 128;
  Segment segments[capacity];
  Type type;
  int divisor;
};
static_assert(sizeof(Batch) <= 4096, "more than a kernel's parameters may take");

}  // namespace rt::collective::device
