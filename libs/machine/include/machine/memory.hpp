/// How near this process's host or container is to running out of memory, and who uses it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace rt::machine {

/// Use that the kernel cannot reclaim, so without cached files, against one limit.
struct MemoryUse {
  uint64_t used_bytes = 0;
  uint64_t limit_bytes = 0;
  bool is_cgroup = false;

  double share() const {
    return limit_bytes == 0 ? 0 : static_cast<double>(used_bytes) / static_cast<double>(limit_bytes);
  }
};

/// Finds the cgroups once, so that a reading is cheap.
class MemoryGauge {
 public:
  /// /proc and /sys are read below `root`, which only tests set.
  explicit MemoryGauge(std::string root = "");

  /// Of the host and the cgroups that have a limit, the one that is fullest.
  MemoryUse read() const;

 private:
  std::string root_;
  std::vector<std::string> version_1_folders_;
  std::vector<std::string> version_2_folders_;
};

/// The resident memory that no file backs, summed over each process group. It reads all of /proc.
std::map<pid_t, uint64_t> private_bytes_by_group();

}  // namespace rt::machine
