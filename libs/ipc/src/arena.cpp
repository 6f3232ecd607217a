#include "ipc/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "base/limits.hpp"

namespace rt::ipc {
namespace {

constexpr uint64_t chunk_bytes = 256 * limits::kib;

}  // namespace

Arena::Arena(int fd) : readable_(fd, Mapping::Access::read), writable_(fd, Mapping::Access::write) {}

std::byte* Arena::prepare_to_write(uint64_t offset, uint64_t size) {
  std::unique_lock lock(mutex_);
  const uint64_t end = round_up(offset + size, chunk_bytes) / chunk_bytes;
  if (backed_.size() < end) backed_.resize(end);
  for (uint64_t chunk = offset / chunk_bytes; chunk < end; ++chunk) {
    if (backed_[chunk]) continue;
    const uint64_t start = chunk * chunk_bytes;
    const uint64_t length = std::min(chunk_bytes, writable_.size() - start);
    lock.unlock();
    // Kernels before 5.14 answer EINVAL, and back the pages as they are touched.
    if (::madvise(writable_.data() + start, length, MADV_POPULATE_WRITE) != 0 && errno != EINVAL)
      return nullptr;
    lock.lock();
    backed_[chunk] = true;
  }
  return writable_.data() + offset;
}

}  // namespace rt::ipc
