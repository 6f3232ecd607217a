/// Runs a member's calls one at a time, in the order in which they were made, whichever threads made them.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace rt::collective {

/// It must never be destroyed, since its thread lives as long as the process.
class Turns {
 public:
  /// Waits for all earlier work, and holds back all later work while it lives.
  class Turn {
   public:
    explicit Turn(Turns& turns);
    Turn(const Turn&) = delete;
    ~Turn();

   private:
    Turns& turns_;
  };

  /// Runs `work`, which must not throw, on another thread.
  void queue(std::function<void()> work);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t issued_ = 0;
  uint64_t served_ = 0;
  std::deque<std::pair<uint64_t, std::function<void()>>> queued_;
  bool has_thread_ = false;
};

}  // namespace rt::collective
