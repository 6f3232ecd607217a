/// A worker's view of the object arena. The raylet decides who has which part; workers do the copying.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "base/bytes.hpp"
#include "ipc/shared_memory.hpp"

namespace rt::ipc {

class Arena {
 public:
  explicit Arena(int fd);

  /// From a read-only mapping, so that a reader's stray write faults and spoils nobody's object.
  Bytes read(uint64_t offset, uint64_t size) const { return {readable_.data() + offset, size}; }

  /// Backs a block with memory and returns its address, or null if the system has no memory left for it.
  /// Touching a page that cannot be backed would raise SIGBUS instead.
  std::byte* prepare_to_write(uint64_t offset, uint64_t size);

 private:
  Mapping readable_;
  Mapping writable_;
  std::mutex mutex_;
  /// Which chunks this process has backed. The arena keeps its pages, since used ones copy ten times as fast.
  std::vector<bool> backed_;
};

}  // namespace rt::ipc
