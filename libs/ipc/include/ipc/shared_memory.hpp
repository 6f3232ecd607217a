/// Shared memory with no name, which the kernel frees with its last user however that user ends.
#pragma once

#include <cstddef>
#include <utility>

#include "base/files.hpp"

namespace rt::ipc {

/// Zeroed memory that takes room only as it is touched. Its size is sealed.
Fd create_shared_memory(const char* label, size_t size);

class Mapping {
 public:
  enum class Access : bool { read, write };

  /// Maps all of `fd`, which may be closed afterwards.
  Mapping(int fd, Access access);
  Mapping(Mapping&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
  ~Mapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  template <class Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(data_);
  }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

/// Where a worker finds what its raylet shares with it.
enum InheritedFd : int { channel_fd = 3, board_fd, arena_fd, doorbell_fd };

}  // namespace rt::ipc
