#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace rt {

using Bytes = std::span<const std::byte>;

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// `alignment` is a power of two.
constexpr uint64_t round_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

/// An owned copy of some bytes, aligned to 16. Most values are a few numbers, and those need no allocation.
class SmallBytes {
 public:
  void assign(Bytes bytes) {
    size_ = bytes.size();
    heap_.reset(size_ > sizeof local_ ? new std::byte[size_] : nullptr);
    if (size_ > 0) std::memcpy(heap_ ? heap_.get() : local_, bytes.data(), size_);
  }
  Bytes view() const { return {heap_ ? heap_.get() : local_, size_}; }
  size_t size() const { return size_; }

 private:
  alignas(16) std::byte local_[16];
  std::unique_ptr<std::byte[]> heap_;
  size_t size_ = 0;
};

}  // namespace rt
