/// Means, Adasum, fp16 and several buffers at once, made of calls that have none of those.
#pragma once

#include <functional>

#include "blocks.hpp"

namespace rt::collective {

class Fuser {
 public:
  using Run = std::function<void(const Call&)>;

  /// What it gives `run_plain` has at most one output, and reduces by sum, min or max.
  void run(const Call& call, int rank, int size, const Run& run_plain);

 private:
  void allreduce_packed(const Call& call, int size, const Run& run_plain);
  void adasum(const Call& call, int rank, int size, const Run& run_plain);

  Scratch packed_;
  Scratch slices_;
  Scratch wide_;
};

}  // namespace rt::collective
