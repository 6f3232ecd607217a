#pragma once

#include <array>

#include "base/bytes.hpp"

namespace rt {

/// An owned copy of under 4 GiB. Most values are a few numbers, and up to `Capacity` bytes need no
/// allocation. The bytes are aligned to 16 if the object is.
template <size_t Capacity>
class SmallBytes {
  static_assert(Capacity >= sizeof(void*));

 public:
  SmallBytes() = default;
  SmallBytes(const SmallBytes&) = delete;
  ~SmallBytes() { delete[] heap(); }

  void assign(Bytes bytes) {
    const std::unique_ptr<std::byte[]> old(heap());
    size_ = 0;
    std::byte* target = bytes.size() > Capacity ? new std::byte[bytes.size()] : local_.data();
    if (!bytes.empty()) std::memmove(target, bytes.data(), bytes.size());
    if (bytes.size() > Capacity) std::memcpy(local_.data(), &target, sizeof target);
    size_ = static_cast<uint32_t>(bytes.size());
  }
  Bytes view() const { return {size_ > Capacity ? heap() : local_.data(), size_}; }
  size_t size() const { return size_; }

 private:
  std::byte* heap() const {
    std::byte* address = nullptr;
    if (size_ > Capacity) std::memcpy(&address, local_.data(), sizeof address);
    return address;
  }

  std::array<std::byte, Capacity> local_{};
  uint32_t size_ = 0;
};

}  // namespace rt
