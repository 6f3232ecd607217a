/// Collectives among the members of one node, through memory that they share.
///
/// They go in steps. Each writes on its own desk, all meet, and each reads the others' desks. A member has
/// two desks and takes them in turn, so that it may write for the next step while others still read the last.
#pragma once

#include <atomic>
#include <optional>

#include "ipc/shared_memory.hpp"
#include "ipc/spinner.hpp"
#include "numbers.hpp"

namespace rt::collective {

class Commons {
 public:
  static Fd create(int size);
  /// `rank` and every root are among this node's members.
  Commons(int memory, int rank, int size);

  /// Until the next, steps meet only those of members that gave the same tag. Otherwise they wait for
  /// `abort`.
  void begin(uint64_t tag) { tag_ = tag; }
  /// From any thread.
  void abort();

  void barrier() { meet(); }
  /// With a root, only its `data` changes.
  void reduce(Memory data, Reduction how, std::optional<int> root);
  void broadcast(Memory data, int root);
  /// This member's block is in place already.
  void allgather(std::span<const Memory> blocks);
  void reduce_scatter(std::span<const Memory> blocks, Memory mine, Reduction how);
  void all_to_all(ConstMemory sent, Memory received);

 private:
  struct Line;

  Line& line(int rank) const;
  std::byte* desk(int rank, uint32_t step) const;
  /// Where to write for the next meeting, and what another wrote for the last.
  std::byte* own_desk() const { return desk(rank_, step_ + 1); }
  const std::byte* desk_of(int rank) const { return desk(rank, step_); }
  /// The part of a desk that is for one reader.
  size_t tray_bytes() const;

  void meet();
  void await(Line& other);
  /// Reduces `own` and what the others left at `offset`, in an order that does not depend on timing.
  void gather_into(std::byte* out, ConstMemory own, size_t offset, Reduction how) const;
  void reduce_in_shares(Memory data, Reduction how, bool takes_result);

  ipc::Mapping memory_;
  int rank_;
  int size_;
  uint32_t step_ = 0;
  uint64_t tag_ = 0;
  ipc::Spinner spinner_;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace rt::collective
