/// One job over a large cluster with no faults. The work grows with the nodes, so that sizes compare.
#pragma once

#include "process.hpp"

namespace rt::sim {

inline constexpr int actors_per_node = 10;
inline constexpr int tasks_per_node = 100;

struct ScaleFigures {
  uint64_t tasks = 0;
  uint64_t actors = 0;
  /// Frames between nodes, and questions to the control store with their answers.
  uint64_t messages = 0;
  uint64_t frame_bytes = 0;
  uint64_t control_requests = 0;
  /// Those that ran any of the job's tasks or actors.
  uint64_t busy_nodes = 0;
  /// The peaks of the heap.
  uint64_t node_bytes = 0;
  uint64_t control_bytes = 0;
  Duration simulated{};
};

/// Throws a Violation.
ScaleFigures run_scale(int nodes, bool prints = false);

/// Does the work of this many nodes. The refs keep its actors alive.
Routine<Refs> run_branch(Process& process, uint32_t shares);

}  // namespace rt::sim
