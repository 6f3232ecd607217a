/// One rank of NCCL, as librt_nccl.so offers it.
#pragma once

#include "gpu.hpp"

namespace rt::collective::device {

using UniqueId = std::array<char, 128>;

/// One call of NCCL's, with its arguments as NCCL takes them.
struct Transfer {
  /// Neither all_to_all nor barrier.
  Kind kind;
  const void* from;
  void* to;
  size_t count;
  Type type = Type::bytes;
  /// Sum, min or max.
  Op op = Op::sum;
  /// The root, or the other end.
  int peer = 0;
};

inline bool nccl_reduces(Type type) { return type != Type::int16 && type != Type::uint16; }

/// It works on the stream of its Gpu. After a Failure, call `abort`.
class Communicator {
 public:
  /// Ends it in order, if the other ranks do so too within two seconds, and otherwise aborts it.
  virtual ~Communicator() = default;

  /// Returns once every rank has called it.
  virtual void join(const UniqueId& id, int rank, int size) = 0;
  /// Returns once they are on the stream, as one group.
  virtual void enqueue(std::span<const Transfer> transfers) = 0;
  /// Returns once the stream is idle.
  virtual void finish() = 0;

  /// Makes those three throw, now and later. It returns at once, and any thread may call it at any time.
  virtual void abort() = 0;
  /// After `abort`, gives NCCL a second to let go of the buffers.
  virtual void await_abort() = 0;
};

/// What the plugin exports as `rt_nccl_plugin`.
struct NcclPlugin {
  /// As 22809 stands for 2.28.9.
  int (*version)();
  UniqueId (*new_id)();
  std::shared_ptr<Communicator> (*open)(std::shared_ptr<Gpu> gpu);
};

}  // namespace rt::collective::device
