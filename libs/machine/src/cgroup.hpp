#pragma once

#include <string>
#include <vector>

namespace rt::machine {

struct CgroupFolder {
  std::string path;
  /// Version 2.
  bool unified = false;
};

/// Of this process's cgroups for CPUs and memory, each followed by its ancestors.
std::vector<CgroupFolder> cgroup_folders(const std::string& root);

}  // namespace rt::machine
