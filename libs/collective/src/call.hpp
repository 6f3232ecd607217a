/// A collective call once it has been checked, and the interface of whatever carries it.
#pragma once

#include <rt/collective/abi.h>

#include <rt/collective/types.hpp>
#include <string>
#include <vector>

namespace rt::collective {

/// Of messages on their way. The send of a larger one waits for its receiver.
inline constexpr size_t most_buffered_bytes = size_t{64} << 20;

struct Call {
  Kind kind = Kind::barrier;
  Type type = Type::bytes;
  Op op = Op::sum;
  /// The root, or the other end.
  int peer = 0;
  /// Only for an allreduce of float32.
  bool as_fp16 = false;
  /// Never written. Set for allgather, reduce_scatter, all_to_all and send.
  rt_piece input{};
  /// Any number for an allreduce, none for send and barrier, and otherwise one.
  std::vector<rt_piece> outputs;
  /// For allgather and reduce_scatter, always: the elements of each rank's block.
  std::vector<size_t> counts;
  void* stream = nullptr;
  /// Of a send or a receive: the types and sizes are compared, and the elements go another way.
  bool is_label_only = false;

  /// Of all the outputs together.
  size_t output_count() const;
  bool is_between_two() const { return kind == Kind::send || kind == Kind::receive; }
};

class Backend {
 public:
  virtual ~Backend() = default;
  /// Returns when the outputs hold the result. One call at a time, from any thread. After an exception the
  /// group has failed, and this is only destroyed.
  virtual void run(const Call& call) = 0;
  /// Makes the call in progress, and every later one, throw soon. It comes from another thread than `run`.
  virtual void abort() = 0;
  /// Whether the send or receive in progress waits for something else than its other end. From any thread.
  virtual bool is_transferring() const { return false; }
};

size_t size_of(Type type);
bool is_floating(Type type);
std::string name_of(Type type);

/// Throws a Failure that says what is wrong with it.
Call checked_call(const rt_collective_call& plain, int rank, int size);

/// Equal for the calls that belong together, such as "allreduce (sum) of 1000 float32".
std::string describe(const Call& call);
/// Stands for that text, and is much quicker to get.
uint64_t fingerprint(const Call& call);

/// Folds `value` into a hash.
inline uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15 + 1;
  return state ^ (state >> 32);
}

}  // namespace rt::collective
