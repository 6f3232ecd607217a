/// What a raylet shares with all its workers: which of their rings have news, and how full the store is.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "base/limits.hpp"

namespace rt::ipc {

/// Lives in shared memory, where all zeros is a blank board.
class Board {
 public:
  /// Marks a slot, and wakes the raylet through the eventfd `doorbell` if it sleeps.
  void ring(uint32_t slot, int doorbell);
  void mark(uint32_t slot);

  /// Clears each marked slot below `slots` and passes it to `visit`. False if there was none.
  template <class Visit>
  bool take_marks(uint32_t slots, Visit visit) {
    bool found = false;
    for (uint32_t word = 0; word * 64 < slots; ++word) {
      if (marks_[word].load(std::memory_order_relaxed) == 0) continue;
      found = true;
      for (uint64_t bits = marks_[word].exchange(0); bits != 0; bits &= bits - 1) {
        visit(word * 64 + std::countr_zero(bits));
      }
    }
    return found;
  }

  /// Announces that the raylet is going to sleep. False if a slot is marked, so that it must not.
  bool prepare_to_sleep(uint32_t slots);
  void wake_up() { raylet_sleeps_.store(0); }

  /// Negative when results have overdrawn the store.
  int64_t store_free_bytes() const { return store_free_bytes_.load(std::memory_order_relaxed); }
  void set_store_free_bytes(int64_t bytes) { store_free_bytes_.store(bytes, std::memory_order_relaxed); }

 private:
  alignas(64) std::atomic<uint32_t> raylet_sleeps_;
  alignas(64) std::atomic<int64_t> store_free_bytes_;
  alignas(64) std::atomic<uint64_t> marks_[limits::processes_per_node / 64];
};

}  // namespace rt::ipc
