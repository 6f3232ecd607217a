#pragma once

#include <string>
#include <vector>

#include "base/bundle.hpp"
#include "base/ids.hpp"
#include "base/limits.hpp"
#include "base/time.hpp"

namespace rt::node {

struct Gpu {
  std::string id;
  /// 0 if unknown, and then no request for GPU memory fits the device.
  int64_t memory_bytes = 0;
};

/// What a node is, for its whole life.
struct Config {
  Owner owner;
  std::string name;
  /// CPUs, memory and custom resources; the GPUs are in `gpus`.
  Bundle total;
  std::vector<Gpu> gpus;
  /// Where workers run. Empty leaves them where the raylet may run.
  std::vector<int32_t> work_cores;
  /// Whether work with `overhead_cpus` is confined to as many cores as it has threads.
  bool may_pin = false;
  uint64_t store_bytes = limits::gib;
  uint64_t submit_budget_bytes = 64 * limits::mib;
  Duration unschedulable_grace = 10s;
  /// With this many tasks blocked in `get`, only what they wait for may start. 0 for 4 a CPU, and at
  /// least 16.
  uint32_t max_blocked_workers = 0;
};

struct JobSpec {
  /// The node's own copy, which is named by its hash.
  std::string library;
  std::vector<std::string> argv;
  std::string directory;
  std::vector<std::string> environment;
  /// Another raylet has started on the host since this one, and would pin its work to the same cores.
  bool shares_host = false;
};

}  // namespace rt::node
