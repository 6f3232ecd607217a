/// Where the caller runs, and what the cluster has.
#pragma once

#include <algorithm>
#include <cmath>
#include <rt/api/errors.hpp>
#include <rt/api/options.hpp>

namespace rt {

struct Context {
  int job = 0;
  bool is_driver = false;
  std::string node;
  /// The running task or method; "main" in the driver.
  std::string function;
  /// How often this task has been retried, or this actor restarted.
  int attempt = 0;
  /// The actor's place in its group.
  int rank = 0;
  int group_size = 1;
  /// How many threads the work should use: its CPUs less their overhead, and at least 1.
  int threads = 1;
  /// The granted devices, which are also in CUDA_VISIBLE_DEVICES.
  std::vector<std::string> gpu_ids;
};

inline Context context() {
  rt_context plain{};
  plain.size = sizeof plain;
  detail::check(rt_get_context(&plain));
  return {static_cast<int>(plain.job),
          plain.is_driver != 0,
          plain.node,
          plain.function,
          static_cast<int>(plain.attempt),
          static_cast<int>(plain.rank),
          static_cast<int>(plain.group_size),
          static_cast<int>(plain.threads),
          {plain.gpu_ids, plain.gpu_ids + plain.gpu_count}};
}

struct Node {
  std::string name;
  /// What can be scheduled, which leaves out `--system-cpus`.
  Resources total;
  /// Of other nodes, as of their last report.
  Resources free{};
  std::map<std::string, std::string> labels{};
};

namespace detail {

inline std::vector<Node> list_nodes(decltype(rt_nodes)* source) {
  const auto add = [](void* list, const rt_node* node) noexcept {
    const auto convert = [](const rt_resources& from) {
      Resources to{from.cpus, from.overhead_cpus, from.gpus, from.memory_bytes, from.gpu_memory_bytes, {}};
      for (size_t i = 0; i < from.custom_count; ++i)
        to.resources[from.custom[i].name] = from.custom[i].amount;
      return to;
    };
    Node& added = static_cast<std::vector<Node>*>(list)->emplace_back(
        Node{node->name, convert(*node->total), convert(*node->free)});
    for (size_t i = 0; i < node->label_count; ++i) added.labels[node->labels[i].key] = node->labels[i].value;
  };
  std::vector<Node> list;
  check(source(add, &list));
  return list;
}

}  // namespace detail

/// The nodes that take work, the caller's first.
inline std::vector<Node> nodes() { return detail::list_nodes(rt_nodes); }

/// The nodes that the cluster's autoscaler could still add, if work waits for them. They have no name, and a
/// `memory` of 0 if that is not known yet.
inline std::vector<Node> future_nodes() { return detail::list_nodes(rt_future_nodes); }

/// How many of `bundle`, up to `most`, fit in a node's `total` or `free`.
inline int copies_that_fit(const Resources& bundle, const Resources& room, int most) {
  double copies = most;
  // The nudge keeps 0.3 / 0.1 from rounding down to 2.
  const auto times = [](double has, double needs) { return std::floor(has / needs + 1e-9); };
  const auto limit = [&](double has, double needs) {
    copies = needs > 0 ? std::min(copies, times(has, needs)) : copies;
  };
  limit(room.cpus.value_or(0), bundle.cpus.value_or(0));
  limit(static_cast<double>(room.memory.value_or(0)), static_cast<double>(bundle.memory.value_or(0)));
  for (const auto& [name, amount] : bundle.resources)
    limit(room.resources.contains(name) ? room.resources.at(name) : 0, amount);

  // A share cannot span two devices, so only whole free devices count together.
  const double gpus = bundle.gpus.value_or(0);
  const double free_gpus = room.gpus.value_or(0);
  const double devices = std::floor(free_gpus);
  if (gpus >= 1) limit(free_gpus, gpus);
  if (gpus > 0 && gpus < 1)
    copies = std::min(copies, devices > 0 ? devices * times(1, gpus) : times(free_gpus, gpus));
  if (const auto needs = static_cast<double>(bundle.gpu_memory.value_or(0)); needs > 0) {
    copies = std::min(
        copies, std::max(1.0, devices) * times(static_cast<double>(room.gpu_memory.value_or(0)), needs));
  }
  return static_cast<int>(copies);
}

}  // namespace rt
