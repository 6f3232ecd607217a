/// How busy a node's CPUs and GPUs are.
#pragma once

#include <functional>

#include "machine/machine.hpp"

namespace rt::machine {

/// Finds its source once, so that a reading is cheap.
class CpuGauge {
 public:
  /// `cores` is ascending. /proc and /sys are read below `root`, which only tests set.
  explicit CpuGauge(std::vector<int> cores, std::string root = "");

  /// A running total: of the nearest cgroup that has a quota, or else of all that runs on the cores.
  double busy_seconds() const;

 private:
  std::vector<int> cores_;
  std::string root_;
  std::string cgroup_file_;
  double cgroup_seconds_per_count_ = 0;
};

/// Summed over devices.
struct GpuUse {
  /// 1 for each device that ran kernels all the time.
  double busy = 0;
  uint64_t used_bytes = 0;
  uint64_t total_bytes = 0;
};

using GpuGauge = std::function<GpuUse()>;

/// Empty if no driver knows the devices.
GpuGauge gauge_gpus(const std::vector<Gpu>& gpus, const std::string& nvml_library = "libnvidia-ml.so.1");

}  // namespace rt::machine
