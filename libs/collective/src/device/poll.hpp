/// Waiting for a device. Its blocking calls cannot be interrupted, so it is asked again and again.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace rt::collective::device {

/// False if `limit` passed first. The pauses add a sixteenth to the wait, and a millisecond at most.
template <class Condition>
bool poll_until(const Condition& is_met, std::chrono::nanoseconds limit = std::chrono::nanoseconds::max()) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!is_met()) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited > limit) return false;
    if (waited < 500us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 1ms));
    }
  }
  return true;
}

}  // namespace rt::collective::device
