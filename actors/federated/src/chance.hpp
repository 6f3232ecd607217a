/// Random draws that depend only on the seed and on what they are for, so any process makes the same.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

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

/// SplitMix64, which takes no time to seed.
class Chance {
 public:
  using result_type = uint64_t;

  Chance(uint64_t seed, For purpose, uint64_t round = 0, uint64_t client = 0) : state_(seed) {
    for (const uint64_t part : {static_cast<uint64_t>(purpose), round, client}) state_ = (*this)() ^ part;
  }

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }
  uint64_t operator()() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[(*this)() % i]);
  }

  template <class Number>
  void add_noise(std::vector<Number>& values, double deviation) {
    for (size_t i = 0; i < values.size(); i += 2) {
      const double radius = deviation * std::sqrt(-2 * std::log(1 - uniform()));
      const double angle = 2 * std::numbers::pi * uniform();
      values[i] += static_cast<Number>(radius * std::cos(angle));
      if (i + 1 < values.size()) values[i + 1] += static_cast<Number>(radius * std::sin(angle));
    }
  }

 private:
  uint64_t state_;
};

}  // namespace rt::federated
