/// Counts the heap by who allocated it, so that the cores' memory is told from the simulator's.
#pragma once

#include <cstdint>

namespace rt::sim {

enum class Account : uint8_t { simulator, nodes, control };

/// What is allocated while it lives goes on the account, whoever frees it.
class Charge {
 public:
  explicit Charge(Account account);
  Charge(const Charge&) = delete;
  ~Charge();

 private:
  Account outer_;
};

/// The most that was in use at once since `reset_heap_peaks`. Always 0 under a sanitizer.
uint64_t peak_heap_bytes(Account account);
void reset_heap_peaks();

}  // namespace rt::sim
