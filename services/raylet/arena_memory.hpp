#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "ipc/arena.hpp"
#include "node/config.hpp"

namespace rt::raylet {

/// The object arena, as the node and the spill files use it.
class ArenaMemory final : public node::Memory {
 public:
  /// Runs work on another thread.
  using Elsewhere = std::function<void(std::function<void()>)>;

  ArenaMemory(uint64_t size, Elsewhere elsewhere)
      : file_(ipc::create_shared_memory("rt-arena", size)),
        arena_(file_.get()),
        elsewhere_(std::move(elsewhere)) {}

  int descriptor() const { return file_.get(); }
  /// Any thread may use it.
  ipc::Arena& arena() { return arena_; }

  Bytes read(uint64_t offset, uint64_t size) override { return arena_.read(offset, size); }
  /// Getting fresh pages costs more than decrypting into them, so another thread comes to meet the writer.
  void expect(uint64_t offset, uint64_t size) override {
    elsewhere_([this, offset, size] {
      for (uint64_t left = size; left > 0;) {
        const uint64_t piece = std::min(left, limits::mib);
        left -= piece;
        if (arena_.prepare_to_write(offset + left, piece) == nullptr) return;
      }
    });
  }
  bool write(uint64_t offset, Bytes data) override {
    std::byte* target = arena_.prepare_to_write(offset, data.size());
    if (target != nullptr && !data.empty()) std::memcpy(target, data.data(), data.size());
    return target != nullptr;
  }

 private:
  Fd file_;
  ipc::Arena arena_;
  Elsewhere elsewhere_;
};

}  // namespace rt::raylet
