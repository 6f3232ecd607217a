#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace rt::learn {

/// SplitMix64, which takes no time to seed. The standard library's shuffle and distributions differ from one
/// implementation to another.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  /// Under `bound`, by a multiplication, which is quicker than a remainder.
  std::uint32_t below(std::uint32_t bound) { return (next() >> 32) * bound >> 32; }

  /// From 0 to under 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[next() % left]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace rt::learn
