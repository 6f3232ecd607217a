/// What members whose buffers are all on GPUs settle over the host before they start NCCL.
#pragma once

#include "communicator.hpp"
#include "devices.hpp"

namespace rt::collective::device {

/// Every member calls it, and gets the same answer: why they cannot use NCCL, or nothing if they can.
std::string find_obstacle(Backend& host, const DeviceSetting& setting, Gpu& gpu);

/// Every member calls it, if there is no obstacle.
UniqueId share_id(Backend& host, int rank);

/// Everybody's `own`, in order of rank.
template <class Value>
std::vector<Value> gather(Backend& host, int size, Value own) {
  std::vector<Value> all(size);
  host.run({.kind = Kind::allgather,
            .input = {&own, sizeof own},
            .outputs = {{all.data(), all.size() * sizeof own}},
            .counts = std::vector(all.size(), sizeof own)});
  return all;
}

}  // namespace rt::collective::device
