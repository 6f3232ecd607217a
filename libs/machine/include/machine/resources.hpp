/// From the flags of `rt start` and the machine to what a node offers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/bundle.hpp"
#include "machine/machine.hpp"

namespace rt::machine {

/// Sorted by key.
using Labels = std::vector<std::pair<std::string, std::string>>;

/// The resource flags. What is unset is taken from the machine.
struct NodeFlags {
  std::optional<Amount> cpus;
  std::optional<uint32_t> gpus;
  std::optional<Amount> system_cpus;
  std::optional<uint64_t> store_bytes;
  /// Sorted by name.
  std::vector<CustomAmount> custom;
  Labels labels;
  /// The store's included.
  std::optional<uint64_t> memory_bytes;
};

/// What a node offers, and on which cores.
struct NodeResources {
  /// What can be granted: CPUs less the system's, memory less the store's.
  /// `gpu_memory_bytes` is that of the largest device.
  Bundle total;
  Amount system_cpus = 0;
  /// Never empty.
  std::vector<int> work_cores;
  /// Empty unless whole cores are kept for the services.
  std::vector<int> system_cores;
  std::vector<Gpu> gpus;
  /// False where pinning would hurt: more CPUs declared than there are, a cgroup quota that is smaller
  /// than the cores it is spread over, or another raylet on the host.
  bool may_pin = false;
  uint64_t store_bytes = 0;
  Labels labels;
};

/// Throws a Failure that names the flag at fault.
NodeResources node_resources(const NodeFlags& flags, const Machine& machine);

/// 0 below 8 CPUs, 1 from 8 and 2 from 32.
Amount default_system_cpus(Amount cpus);

/// Reads `disk=2,licence=1` or `{"disk": 2, "licence": 1}`. Throws a Failure on anything else.
std::vector<CustomAmount> parse_resources(std::string_view text);

/// Reads `zone=a,rack=7` or `{"zone": "a"}`. Throws a Failure on anything else.
Labels parse_labels(std::string_view text);

}  // namespace rt::machine
