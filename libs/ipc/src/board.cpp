#include "ipc/board.hpp"

#include <sys/eventfd.h>

namespace rt::ipc {

void Board::mark(uint32_t slot) {
  std::atomic<uint64_t>& word = marks_[slot / 64];
  const uint64_t bit = uint64_t{1} << (slot % 64);
  // Reading first keeps the cache line shared while the raylet is behind.
  if ((word.load() & bit) == 0) word.fetch_or(bit);
}

void Board::ring(uint32_t slot, int doorbell) {
  mark(slot);
  if (raylet_sleeps_.load() != 0 && raylet_sleeps_.exchange(0) != 0) ::eventfd_write(doorbell, 1);
}

bool Board::prepare_to_sleep(uint32_t slots) {
  raylet_sleeps_.store(1);
  for (uint32_t word = 0; word * 64 < slots; ++word) {
    if (marks_[word].load() != 0) return false;
  }
  return true;
}

}  // namespace rt::ipc
