/// All that one worker shares with its raylet.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "ipc/ring.hpp"

namespace rt::ipc {

/// Text that one process writes and another reads. Writing is safe in a signal handler.
template <size_t Capacity>
class SharedText {
 public:
  void clear() { size_.store(0, std::memory_order_release); }
  void append(std::string_view text) {
    const size_t start = size();
    const size_t count = std::min(text.size(), Capacity - start);
    std::memcpy(text_ + start, text.data(), count);
    size_.store(start + count, std::memory_order_release);
  }
  std::string read() const { return {text_, size()}; }

 private:
  size_t size() const { return std::min(size_.load(std::memory_order_acquire), Capacity); }

  std::atomic<size_t> size_;
  char text_[Capacity];
};

/// Decides who has a task that was sent ahead: the worker, or the raylet that wants it back.
/// Tasks get tickets 0, 1, 2 and so on, and the worker claims them in that order.
class Claims {
 public:
  /// False if the raylet took this ticket back.
  bool claim(uint64_t ticket) { return next_.compare_exchange_strong(ticket, ticket + 1); }

  /// Takes back every unclaimed ticket below `end`, and returns the first of them, or `end` if there is none.
  uint64_t recall(uint64_t end) {
    uint64_t next = next_.load();
    while (next < end && !next_.compare_exchange_weak(next, end)) {
    }
    return std::min(next, end);
  }

  uint64_t first_unclaimed() const { return next_.load(); }

 private:
  std::atomic<uint64_t> next_;
};

/// Lives in shared memory, where all zeros is a new channel.
struct Channel {
  /// This worker's place on the board.
  uint32_t slot;
  /// The raylet's process, which the worker must not outlive.
  int32_t raylet_pid;
  alignas(64) Claims claims;
  alignas(64) std::atomic<uint32_t> worker_sleeps;
  /// Where the worker last began to wait.
  std::atomic<int32_t> worker_cpu;
  /// The raylet has more to send than fits, and wants a call when there is room.
  std::atomic<uint32_t> raylet_has_backlog;
  /// The function to which the worker's output belongs.
  alignas(64) SharedText<256> activity;
  /// Why the worker is about to exit: a backtrace, or the reason that its library did not load.
  SharedText<8 * limits::kib> last_words;
  Ring to_raylet;
  Ring to_worker;

  /// Returns when `reader` has more, at `deadline`, or now and then for no reason. Another thread of the
  /// worker ends the sleep by setting `interrupted` and then calling `wake_worker`.
  void sleep_until_message(const RingReader& reader, Instant deadline,
                           const std::atomic<bool>& interrupted = false);
  void wake_worker();
  /// Whether the worker can answer while the caller keeps its CPU. It is a hint: the kernel may move either.
  bool is_worker_awake_elsewhere() const;
};

}  // namespace rt::ipc
