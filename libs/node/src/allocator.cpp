#include "allocator.hpp"

namespace rt::node {

Allocator::Allocator(uint64_t capacity) { add_gap(0, capacity); }

void Allocator::add_gap(uint64_t offset, uint64_t size) {
  if (size == 0) return;
  size_by_offset_.emplace(offset, size);
  by_size_.emplace(size, offset);
}

void Allocator::remove_gap(uint64_t offset, uint64_t size) {
  size_by_offset_.erase(offset);
  by_size_.erase({size, offset});
}

std::optional<uint64_t> Allocator::allocate(uint64_t size) {
  size = footprint(size);
  const auto gap = by_size_.lower_bound({size, 0});
  if (gap == by_size_.end()) return std::nullopt;
  const auto [room, offset] = *gap;
  remove_gap(offset, room);
  add_gap(offset + size, room - size);
  used_bytes_ += size;
  return offset;
}

void Allocator::free(uint64_t offset, uint64_t size) {
  size = footprint(size);
  used_bytes_ -= size;
  if (const auto next = size_by_offset_.find(offset + size); next != size_by_offset_.end()) {
    size += next->second;
    remove_gap(next->first, next->second);
  }
  if (const auto next = size_by_offset_.lower_bound(offset); next != size_by_offset_.begin()) {
    const auto [start, length] = *std::prev(next);
    if (start + length == offset) {
      remove_gap(start, length);
      offset = start;
      size += length;
    }
  }
  add_gap(offset, size);
}

}  // namespace rt::node
