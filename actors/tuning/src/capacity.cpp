#include "capacity.hpp"

#include "common/room.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

constexpr int most_on_a_node = 1000;

std::string needs_text(const Resources& needs) {
  std::string text = short_text(needs.cpus.value_or(0)) + " CPUs";
  if (needs.gpus.value_or(0) > 0) text += ", " + short_text(*needs.gpus) + " GPUs";
  if (needs.memory.value_or(0) > 0)
    text += ", " + short_text(static_cast<double>(*needs.memory) / (1 << 30)) + " GiB";
  for (const auto& [name, amount] : needs.resources) text += ", " + short_text(amount) + " " + name;
  return text;
}

}  // namespace

int capacity_for(const Resources& needs, const Options& options) {
  std::vector<Node> nodes = rt::nodes();
  const std::vector<Node> future = common::nodes_to_come();
  nodes.insert(nodes.end(), future.begin(), future.end());
  const int bundles = std::max(options.bundles, 1);
  std::vector<int> seats;
  seats.reserve(nodes.size());
  for (const Node& node : nodes) seats.push_back(copies_that_fit(needs, node.total, most_on_a_node));
  const auto holds = [&](int trials) {
    int64_t room = 0;
    for (const int each : seats) {
      room += options.strategy == Strategy::strict_spread ? std::min(each, trials)
              : options.strategy == Strategy::strict_pack ? each / bundles * bundles
                                                          : each;
    }
    return room >= int64_t{trials} * bundles;
  };
  int trials = 0;
  while (trials < options.max_concurrent.value_or(max_trials) && holds(trials + 1)) ++trials;
  return trials;
}

int checked_capacity_for(const Resources& needs, const Options& options) {
  if (const int capacity = capacity_for(needs, options); capacity > 0) return capacity;
  const std::vector<Node> nodes = rt::nodes();
  const Node& largest = *std::ranges::max_element(nodes, {}, [&](const Node& node) {
    return std::pair(needs.gpus > 0 ? node.total.gpus : 0, node.total.cpus);
  });
  const std::string bundles =
      options.bundles > 1
          ? std::to_string(options.bundles) +
                (options.strategy == Strategy::strict_spread ? " nodes with " : " bundles of ")
          : "";
  throw Unschedulable("the cluster cannot run a trial: it needs " + bundles + needs_text(needs) +
                      ", and the largest of " + std::to_string(nodes.size()) + " nodes (" + largest.name +
                      ") has " + needs_text(largest.total) + "\n  ask for less, or add a node");
}

}  // namespace rt::tuning
