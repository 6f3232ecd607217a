#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "base/bytes.hpp"

namespace rt::node {

/// Hands out parts of the arena. It takes the smallest gap that fits, so pages that were used are used again
/// before fresh ones, which are ten times slower to write.
class Allocator {
 public:
  explicit Allocator(uint64_t capacity);

  std::optional<uint64_t> allocate(uint64_t size);
  void free(uint64_t offset, uint64_t size);
  uint64_t used_bytes() const { return used_bytes_; }

  /// Blocks start on a cache line, and never share one.
  static uint64_t footprint(uint64_t size) { return round_up(size == 0 ? 1 : size, 64); }

 private:
  void add_gap(uint64_t offset, uint64_t size);
  void remove_gap(uint64_t offset, uint64_t size);

  std::map<uint64_t, uint64_t> size_by_offset_;
  std::set<std::pair<uint64_t, uint64_t>> by_size_;
  uint64_t used_bytes_ = 0;
};

}  // namespace rt::node
