#pragma once

#include <cstring>

#include "ipc/arena.hpp"
#include "node/config.hpp"

namespace rt::raylet {

/// The object arena, as the node and the spill files use it.
class ArenaMemory final : public node::Memory {
 public:
  explicit ArenaMemory(uint64_t size)
      : file_(ipc::create_shared_memory("rt-arena", size)), arena_(file_.get()) {}

  int descriptor() const { return file_.get(); }
  /// Any thread may use it.
  ipc::Arena& arena() { return arena_; }

  Bytes read(uint64_t offset, uint64_t size) override { return arena_.read(offset, size); }
  bool write(uint64_t offset, Bytes data) override {
    std::byte* target = arena_.prepare_to_write(offset, data.size());
    if (target != nullptr && !data.empty()) std::memcpy(target, data.data(), data.size());
    return target != nullptr;
  }

 private:
  Fd file_;
  ipc::Arena arena_;
};

}  // namespace rt::raylet
