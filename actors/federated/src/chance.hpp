/// Random draws that depend only on the seed and on what they are for, so any process makes the same.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "learn/random.hpp"

namespace rt::federated {

enum class For : uint8_t {
  split,
  holdout,
  sampling,
  absence,
  training,
  noise,
  rounding,
  server_noise,
  replay
};

class Chance : public learn::Random {
 public:
  Chance(uint64_t seed, For purpose, uint64_t round = 0, uint64_t client = 0)
      : Random(mixed(mixed(mixed(seed, static_cast<uint64_t>(purpose)), round), client)) {}

  // For the standard library's distributions.
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }
  uint64_t operator()() { return next(); }

  template <class Number>
  void add_noise(std::vector<Number>& values, double deviation) {
    for (size_t i = 0; i < values.size(); i += 2) {
      const double radius = deviation * std::sqrt(-2 * std::log(1 - fraction()));
      const double angle = 2 * std::numbers::pi * fraction();
      values[i] += static_cast<Number>(radius * std::cos(angle));
      if (i + 1 < values.size()) values[i + 1] += static_cast<Number>(radius * std::sin(angle));
    }
  }

 private:
  static uint64_t mixed(uint64_t seed, uint64_t part) { return Random(seed).next() ^ part; }
};

}  // namespace rt::federated
