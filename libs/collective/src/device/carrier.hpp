/// Turns calls on device memory into NCCL's calls and rt's kernels.
#pragma once

#include "call.hpp"
#include "communicator.hpp"

namespace rt::collective::device {

/// Why NCCL cannot do this call's arithmetic, or nothing if it can.
std::string beyond_nccl(const Call& call);

/// Make one for a call.
struct Carrier {
  Gpu& gpu;
  Communicator& nccl;
  int rank;
  int size;

  /// Returns when the outputs hold the result. Its buffers are on `gpu`, and not all empty.
  void run(const Call& call) const;
  /// Into host memory, what the other end sends with `run`.
  void receive_to_host(const Call& call) const;

 private:
  void allreduce(const Call& call) const;
  void allreduce_packed(const Call& call) const;
  void reduce(const Call& call) const;
  void allgather(const Call& call) const;
  void reduce_scatter(const Call& call) const;
  void all_to_all(const Call& call) const;

  void enqueue_one(const Transfer& transfer) const { nccl.enqueue({&transfer, 1}); }
  /// Turns the sums in the one output into means, if the call asks for those.
  void divide_output(const Call& call) const;
  /// The input, or a copy of it if it overlaps the output and is not `in_place`.
  const std::byte* safe_input(const Call& call, bool in_place) const;
};

}  // namespace rt::collective::device
