#include "commons.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <thread>

#include "base/limits.hpp"
#include "interruption.hpp"

namespace rt::collective {
namespace {

/// Two desks and the data beside them stay in a core's second cache.
constexpr size_t desk_bytes = 256 * limits::kib;
constexpr size_t line_bytes = 128;
/// Up to here, each member reading everything is quicker than a second meeting.
constexpr size_t read_by_all_bytes = 64 * limits::kib;

void futex(std::atomic<uint32_t>& word, int operation, uint32_t value, const timespec* timeout = nullptr) {
  ::syscall(SYS_futex, &word, operation, value, timeout, nullptr, 0);
}

size_t longest_of(std::span<const Memory> blocks) {
  size_t longest = 0;
  for (const Memory block : blocks) longest = std::max(longest, block.size());
  return longest;
}

/// Even with no bytes there is one step, since the members must agree on that too.
template <class Step>
void in_steps(size_t bytes, size_t stride, Step step) {
  for (size_t offset = 0; offset == 0 || offset < bytes; offset += stride) step(offset);
}

}  // namespace

struct alignas(line_bytes) Commons::Line {
  /// How many meetings it has come to.
  std::atomic<uint32_t> step;
  std::atomic<uint32_t> sleepers;
  std::array<uint64_t, 2> tags;
  /// Or one who comes late would finish a call that has failed in the rest.
  std::atomic<bool> has_given_up;
};

Fd Commons::create(int size) {
  return ipc::create_shared_memory("rt-collective", size * (2 * desk_bytes + line_bytes));
}

Commons::Commons(int memory, int rank, int size)
    : memory_(memory, ipc::Mapping::Access::write), rank_(rank), size_(size) {
  if (memory_.size() != size * (2 * desk_bytes + line_bytes))
    throw Interrupted("the group's memory has gone");
}

Commons::Line& Commons::line(int rank) const {
  return reinterpret_cast<Line*>(memory_.data() + 2 * desk_bytes * size_)[rank];
}

std::byte* Commons::desk(int rank, uint32_t step) const {
  return memory_.data() + (2 * rank + step % 2) * desk_bytes;
}

size_t Commons::tray_bytes() const { return desk_bytes / size_ / 64 * 64; }

void Commons::abort() {
  is_aborted_ = true;
  line(rank_).has_given_up = true;
  for (int rank = 0; rank < size_; ++rank) futex(line(rank).step, FUTEX_WAKE, INT_MAX);
}

void Commons::await(Line& other) {
  const auto has_come = [&] { return other.step.load() != step_ - 1; };
  constexpr int glances = 200;
  for (int i = 0; i < glances; ++i) {
    if (has_come()) return;
  }
  constexpr Duration yield_time = 200us;
  Instant now = Clock::now();
  for (const Instant end = now + yield_time; now < end && spinner_.pays(now); now = spinner_.yield(now)) {
    if (has_come()) return;
  }
  ++other.sleepers;
  // An abort may come between the check and the sleep.
  constexpr timespec longest_sleep{.tv_nsec = 200'000'000};
  while (!has_come() && !is_aborted_) futex(other.step, FUTEX_WAIT, step_ - 1, &longest_sleep);
  --other.sleepers;
  if (!has_come()) throw Interrupted();
}

void Commons::meet() {
  Line& own = line(rank_);
  own.tags[++step_ % 2] = tag_;
  own.step = step_;
  if (own.sleepers != 0) futex(own.step, FUTEX_WAKE, INT_MAX);
  spinner_.begin(Clock::now());
  for (int rank = 0; rank < size_; ++rank) {
    Line& other = line(rank);
    await(other);
    if (other.has_given_up) throw Interrupted();
    while (other.tags[step_ % 2] != tag_) {
      if (is_aborted_) throw Interrupted();
      std::this_thread::sleep_for(5ms);
    }
  }
}

void Commons::gather_into(std::byte* out, ConstMemory own, size_t offset, Reduction how) const {
  const std::byte* so_far = own.data();
  for (int rank = 0; rank < size_; ++rank) {
    if (rank != rank_) how.combine(out, std::exchange(so_far, out), desk_of(rank) + offset, own.size());
  }
}

void Commons::reduce_in_shares(Memory data, Reduction how, bool takes_result) {
  const size_t width = size_of(how.type);
  const auto start = [&](int rank) { return even_start(data.size() / width, size_, rank) * width; };
  const size_t first = start(rank_);
  const size_t end = start(rank_ + 1);
  copy_to(own_desk(), data.first(first));
  copy_to(own_desk() + end, data.subspan(end));
  meet();
  gather_into(own_desk(), data.subspan(first, end - first), first, how);
  meet();
  for (int rank = 0; rank < size_ && takes_result; ++rank)
    copy_to(data.data() + start(rank), {desk_of(rank), start(rank + 1) - start(rank)});
}

void Commons::reduce(Memory data, Reduction how, std::optional<int> root) {
  const bool takes_result = root.value_or(rank_) == rank_;
  if (data.size() * size_ > read_by_all_bytes) {
    return in_steps(data.size(), desk_bytes, [&](size_t offset) {
      reduce_in_shares(window(data, offset, desk_bytes), how, takes_result);
    });
  }
  copy_to(own_desk(), data);
  meet();
  for (int rank = 1; rank < size_ && takes_result; ++rank)
    how.combine(data.data(), rank == 1 ? desk_of(0) : data.data(), desk_of(rank), data.size());
}

void Commons::broadcast(Memory data, int root) {
  in_steps(data.size(), desk_bytes, [&](size_t offset) {
    const Memory part = window(data, offset, desk_bytes);
    if (rank_ == root) copy_to(own_desk(), part);
    meet();
    if (rank_ != root) copy_to(part.data(), {desk_of(root), part.size()});
  });
}

void Commons::allgather(std::span<const Memory> blocks) {
  in_steps(longest_of(blocks), desk_bytes, [&](size_t offset) {
    copy_to(own_desk(), window(blocks[rank_], offset, desk_bytes));
    meet();
    for (int rank = 0; rank < size_; ++rank) {
      const Memory part = window(blocks[rank], offset, desk_bytes);
      if (rank != rank_) copy_to(part.data(), {desk_of(rank), part.size()});
    }
  });
}

void Commons::reduce_scatter(std::span<const Memory> blocks, Memory mine, Reduction how) {
  const size_t tray = tray_bytes();
  in_steps(longest_of(blocks), tray, [&](size_t offset) {
    for (int rank = 0; rank < size_; ++rank) {
      if (rank != rank_) copy_to(own_desk() + rank * tray, window(blocks[rank], offset, tray));
    }
    meet();
    gather_into(window(mine, offset, tray).data(), window(blocks[rank_], offset, tray), rank_ * tray, how);
  });
}

void Commons::all_to_all(ConstMemory sent, Memory received) {
  const size_t tray = tray_bytes();
  const size_t block = sent.size() / size_;
  in_steps(block, tray, [&](size_t offset) {
    const size_t bytes = std::min(tray, block - offset);
    for (int rank = 0; rank < size_; ++rank)
      copy_to(own_desk() + rank * tray, sent.subspan(rank * block + offset, bytes));
    meet();
    for (int rank = 0; rank < size_; ++rank)
      copy_to(received.data() + rank * block + offset, {desk_of(rank) + rank_ * tray, bytes});
  });
}

}  // namespace rt::collective
