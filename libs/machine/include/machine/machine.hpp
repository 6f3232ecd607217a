/// What this process may use of its host, which in a container or a batch job is less than the host has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bundle.hpp"

namespace rt::machine {

/// One device.
struct Gpu {
  /// Opaque: whatever goes in CUDA_VISIBLE_DEVICES to select the device.
  std::string id;
  /// 0 if no driver says.
  int64_t memory_bytes = 0;
  bool operator==(const Gpu&) const = default;
};

/// Where a list of GPUs came from.
enum class GpuSource : uint8_t { none, environment, driver };

/// The GPUs that this process may use.
struct Gpus {
  GpuSource source = GpuSource::none;
  std::vector<Gpu> devices;
};

/// The usable part of a host.
struct Machine {
  std::string host_name;
  /// The cores in both the affinity mask and the cpuset, ascending.
  std::vector<int> cores;
  /// The least of the number of cores and the cgroup quota, but at least 1.
  Amount cpus = 0;
  /// The least of the host's memory and the cgroup limit.
  int64_t memory_bytes = 0;
  Gpus gpus;
  bool other_raylets = false;
};

/// The tightest limits of this process's cgroups and their ancestors, in version 1 or 2.
struct CgroupLimits {
  std::optional<Amount> cpus;
  std::optional<std::vector<int>> cores;
  std::optional<int64_t> memory_bytes;
};

/// Looks at this host. /proc and /sys are read below `root`, which only tests set.
Machine detect(const std::string& root = "");

CgroupLimits read_cgroup_limits(const std::string& root = "");

/// `visible_devices` is CUDA_VISIBLE_DEVICES, and is trusted as given. If it is null, the driver lists them.
Gpus detect_gpus(const char* visible_devices, const std::string& nvml_library = "libnvidia-ml.so.1");

/// Whether a live process named rt-raylet, other than this one, is on the host. That changes over time.
bool other_raylets_run(const std::string& root = "");

/// Reads the kernel's notation, such as "0-3,8". What is malformed is left out.
std::vector<int> parse_core_list(std::string_view text);

}  // namespace rt::machine
