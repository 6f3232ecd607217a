/// The simulator's only source of chance. The standard distributions differ between libraries, so a seed
/// would not replay elsewhere.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "base/time.hpp"

namespace rt::sim {

/// Every bit of the result depends on every bit of both.
constexpr uint64_t blend(uint64_t left, uint64_t right) {
  uint64_t bits = left * 0x9e3779b97f4a7c15 + right + 1;
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 31)) * 0xd6e8feb86659fd93;
  return bits ^ (bits >> 32);
}

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t next() { return blend(seed_, ++drawn_); }
  uint64_t below(uint64_t bound) { return next() % bound; }
  bool percent(uint64_t chance) { return below(100) < chance; }
  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  Duration between(Duration low, Duration high) { return low + Duration(below((high - low).count() + 1)); }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Items>
  auto& pick(Items& items) {
    return items[below(items.size())];
  }

 private:
  uint64_t seed_;
  uint64_t drawn_ = 0;
};

}  // namespace rt::sim
