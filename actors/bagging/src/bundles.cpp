#include "bundles.hpp"

#include <algorithm>
#include <cmath>
#include <rt/bagging/bagging.hpp>

namespace rt::bagging {
namespace {

int64_t most_memory(const std::vector<Node>& nodes, Resources Node::*which) {
  int64_t most = 0;
  for (const Node& node : nodes) most = std::max(most, (node.*which).memory.value_or(0));
  return most;
}

}  // namespace

Resources default_bundle(Resources given, int folds, const std::vector<Node>& nodes) {
  double all = 0;
  double largest = 0;
  for (const Node& node : nodes) {
    all += node.total.cpus.value_or(0);
    largest = std::max(largest, node.total.cpus.value_or(0));
  }
  if (!given.cpus) given.cpus = std::max(1.0, std::floor(std::min(all / std::max(folds, 1), largest)));
  if (!given.overhead_cpus) given.overhead_cpus = *given.cpus >= 8 ? 2 : 0;
  return given;
}

Resources bundle_for(Resources given, const learn::Estimate& estimate, double share,
                     const std::vector<Node>& nodes) {
  const int equals = static_cast<int>(std::lround(1 / std::max(share, 1e-6)));
  if (!given.cpus) {
    given.cpus = std::min<double>(default_bundle({}, equals, nodes).cpus.value_or(1),
                                  std::max(estimate.useful_threads, 1));
  }
  if (!estimate.can_use_gpu) {
    given.gpus.reset();
    given.gpu_memory.reset();
  }
  // An estimate may be too high, so a fold that seems too large for any node is still tried, alone.
  if (!given.memory)
    given.memory = std::min(static_cast<int64_t>(estimate.memory_bytes), most_memory(nodes, &Node::total));
  return default_bundle(given, equals, nodes);
}

bool can_follow(const Resources& next, const Resources& last, const std::vector<Node>& nodes) {
  Resources room = last;
  room.memory = last.memory.value_or(0) + most_memory(nodes, &Node::free);
  return copies_that_fit(next, room, 1) == 1;
}

int64_t memory_for_retry(const Resources& bundle, int running, const std::vector<Node>& nodes) {
  const int64_t node = most_memory(nodes, &Node::total);
  const auto on_a_node = running / std::max<int64_t>(std::ssize(nodes), 1);
  return std::min(node, std::max(2 * bundle.memory.value_or(0), node / std::max<int64_t>(on_a_node / 2, 1)));
}

}  // namespace rt::bagging
