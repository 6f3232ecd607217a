/// Cutting a buffer into a block for each member.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "call.hpp"

namespace rt::collective {

using Memory = std::span<std::byte>;
using ConstMemory = std::span<const std::byte>;

inline Memory memory_of(const rt_piece& piece, Type type) {
  return {static_cast<std::byte*>(piece.data), piece.count * size_of(type)};
}

/// Where block `index` starts, when the blocks are as equal as can be and the longer ones come first.
inline size_t even_start(size_t count, size_t blocks, size_t index) {
  return index * (count / blocks) + std::min(index, count % blocks);
}

inline std::vector<size_t> even_counts(size_t count, size_t blocks) {
  std::vector<size_t> counts(blocks);
  for (size_t i = 0; i < blocks; ++i)
    counts[i] = even_start(count, blocks, i + 1) - even_start(count, blocks, i);
  return counts;
}

inline std::vector<Memory> cut(Memory whole, std::span<const size_t> counts, size_t element_bytes) {
  std::vector<Memory> blocks;
  blocks.reserve(counts.size());
  for (const size_t count : counts) {
    blocks.push_back(whole.first(count * element_bytes));
    whole = whole.subspan(count * element_bytes);
  }
  return blocks;
}

/// What lies in `size` bytes from `offset` on, which may be less or nothing.
template <class Byte>
std::span<Byte> window(std::span<Byte> whole, size_t offset, size_t size) {
  return offset < whole.size() ? whole.subspan(offset, std::min(size, whole.size() - offset))
                               : std::span<Byte>();
}

/// They may overlap, and be empty.
inline void copy_to(std::byte* target, ConstMemory source) {
  if (!source.empty() && target != source.data()) std::memmove(target, source.data(), source.size());
}

/// Memory that is kept from call to call, since fresh pages are slow to get.
class Scratch {
 public:
  /// What it held is lost.
  Memory take(size_t size) {
    if (size > capacity_) data_ = std::make_unique_for_overwrite<std::byte[]>(capacity_ = size);
    return {data_.get(), size};
  }

 private:
  std::unique_ptr<std::byte[]> data_;
  size_t capacity_ = 0;
};

}  // namespace rt::collective
