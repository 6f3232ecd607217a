/// Running a call on copies of its device buffers in host memory.
#pragma once

#include "blocks.hpp"
#include "gpu.hpp"
#include "residence.hpp"

namespace rt::collective::device {

class Staging {
 public:
  explicit Staging(int rank) : rank_(rank) {}

  /// Queues the downloads, and gives the same call on host memory. It lasts until the next of these.
  Call bring_out(const Call& call, const Residence& where, Gpu& gpu);
  /// Queues the uploads of what `staged` wrote.
  void take_back(const Call& call, const Call& staged, Gpu& gpu) const;

 private:
  int rank_;
  Scratch memory_;
};

}  // namespace rt::collective::device
