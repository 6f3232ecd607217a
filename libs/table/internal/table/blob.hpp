// A blob refers to its own parts by offset, so it means the same at any address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

namespace rt::table::internal {

inline constexpr std::size_t blob_alignment = 8;

/// `count` elements that start `offset` bytes into a blob.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

/// Adds a container's elements to the end of `blob`.
template <class Container>
Extent append(std::vector<std::byte>& blob, const Container& items) {
  blob.resize((blob.size() + blob_alignment - 1) / blob_alignment * blob_alignment);
  const Extent extent{blob.size(), items.size()};
  const auto bytes = std::as_bytes(std::span(items.data(), items.size()));
  blob.insert(blob.end(), bytes.begin(), bytes.end());
  return extent;
}

/// The elements at `extent`, or nothing if they are misaligned or reach outside `blob`.
template <class T>
std::optional<std::span<const T>> slice(std::span<const std::byte> blob, Extent extent) {
  if (extent.offset > blob.size() || extent.count > (blob.size() - extent.offset) / sizeof(T)) return {};
  const std::byte* start = blob.data() + extent.offset;
  if (reinterpret_cast<std::uintptr_t>(start) % alignof(T) != 0) return {};
  return std::span(reinterpret_cast<const T*>(start), extent.count);
}

}  // namespace rt::table::internal
