/// Where the caller runs, and what the cluster has.
#pragma once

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
  Resources free;
};

/// The nodes of the cluster, as they are now.
inline std::vector<Node> nodes() {
  const auto add = [](void* list, const char* name, const rt_resources* total,
                      const rt_resources* free) noexcept {
    const auto convert = [](const rt_resources& from) {
      Resources to{from.cpus, from.overhead_cpus, from.gpus, from.memory_bytes, from.gpu_memory_bytes, {}};
      for (size_t i = 0; i < from.custom_count; ++i)
        to.resources[from.custom[i].name] = from.custom[i].amount;
      return to;
    };
    static_cast<std::vector<Node>*>(list)->push_back({name, convert(*total), convert(*free)});
  };
  std::vector<Node> list;
  detail::check(rt_nodes(add, &list));
  return list;
}

}  // namespace rt
