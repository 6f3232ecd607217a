#include "heap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <utility>

namespace rt::sim {
namespace {

struct Balance {
  uint64_t bytes = 0;
  uint64_t peak_bytes = 0;
};

std::array<Balance, 3> balances;
Account current = Account::simulator;

Balance& balance_of(Account account) { return balances[static_cast<size_t>(account)]; }

}  // namespace

Charge::Charge(Account account) : outer_(std::exchange(current, account)) {}
Charge::~Charge() { current = outer_; }

uint64_t peak_heap_bytes(Account account) { return balance_of(account).peak_bytes; }

void reset_heap_peaks() {
  for (Balance& balance : balances) balance.peak_bytes = balance.bytes;
}

}  // namespace rt::sim

// A sanitizer needs its own allocator to see overruns.
#ifndef RT_SIM_SANITIZED
namespace {

struct alignas(16) Header {
  uint64_t bytes;
  rt::sim::Balance* balance;
};

}  // namespace

void* operator new(size_t bytes) {
  auto* header = static_cast<Header*>(std::malloc(sizeof(Header) + bytes));
  if (header == nullptr) throw std::bad_alloc();
  rt::sim::Balance& balance = rt::sim::balance_of(rt::sim::current);
  *header = {bytes, &balance};
  balance.peak_bytes = std::max(balance.peak_bytes, balance.bytes += bytes);
  return header + 1;
}

void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  Header* header = static_cast<Header*>(memory) - 1;
  header->balance->bytes -= header->bytes;
  std::free(header);
}

void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
#endif
