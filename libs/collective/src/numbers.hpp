/// Arithmetic on runs of numbers whose type is known only at run time.
#pragma once

#include "blocks.hpp"

namespace rt::collective {

struct Reduction {
  Type type;
  /// Sum, min or max. Integers wrap, and a NaN wins.
  Op op;

  /// `out` may be `a` or `b`.
  void combine(std::byte* out, const std::byte* a, const std::byte* b, size_t bytes) const;
};

void divide(Memory numbers, Type type, int divisor);

/// Between floating-point types. Each number is multiplied by `factor` first.
void convert(std::byte* out, Type to, ConstMemory numbers, Type from, double factor = 1);

}  // namespace rt::collective
