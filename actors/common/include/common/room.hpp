/// Finding room on the cluster, and asking for it.
#pragma once

#include <rt/api/context.hpp>

namespace rt::common {

/// Those that an autoscaler could add. One whose memory is not known yet is taken to have enough.
inline std::vector<Node> nodes_to_come() {
  std::vector<Node> nodes = future_nodes();
  for (Node& node : nodes) {
    if (node.total.memory.value_or(0) == 0) node.total.memory = node.free.memory = INT64_MAX;
  }
  return nodes;
}

/// `options`, asking for `bundle`.
inline Options holding(const Resources& bundle, Options options = {}) {
  options.cpus = bundle.cpus;
  options.overhead_cpus = bundle.overhead_cpus;
  options.gpus = bundle.gpus;
  options.memory = bundle.memory;
  options.gpu_memory = bundle.gpu_memory;
  options.resources = bundle.resources;
  return options;
}

}  // namespace rt::common
