#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rt::table::internal {

/// Maps the pages of reserved memory that is about to be filled, which is quicker than a fault for each. Huge
/// pages would be quicker still, but several times slower in a virtual machine that has handed them back.
inline void prefault(void* start, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % page;
  if (bytes >= 16 * page)
    madvise(static_cast<char*>(start) + skipped, (bytes - skipped) / page * page, MADV_POPULATE_WRITE);
}

/// The same for a vector that grows by `count`, a stretch at a time, since it may never fill its capacity.
template <class T>
void prefault_ahead(std::vector<T>& items, std::size_t count) {
  constexpr std::size_t stretch = 16'384;
  if ((items.size() + count) % stretch < count)
    prefault(items.data() + items.size(), std::min(stretch, items.capacity() - items.size()) * sizeof(T));
}

}  // namespace rt::table::internal
