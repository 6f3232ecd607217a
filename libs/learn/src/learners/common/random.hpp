#pragma once

#include "shuffle.hpp"

namespace rt::learn::learners {

class Random : public internal::Shuffler {
 public:
  using Shuffler::Shuffler;

  /// Under `bound`, by a multiplication, which is quicker than a remainder.
  std::uint32_t below(std::uint32_t bound) { return (next() >> 32) * bound >> 32; }

  /// From 0 to under 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
};

}  // namespace rt::learn::learners
