#include "footprint.hpp"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace rt::jobs {
namespace {

/// From a file of "Name: number" lines. 0 if the process has gone.
long read_field(pid_t pid, const char* file, const std::string& name) {
  std::ifstream lines("/proc/" + std::to_string(pid) + "/" + file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return std::stol(line.substr(name.size()));
  }
  return 0;
}

pid_t parent_of(pid_t pid) { return static_cast<pid_t>(read_field(pid, "status", "PPid:")); }

double cpu_seconds_of(pid_t pid) {
  clockid_t clock = 0;
  timespec used{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &used) != 0) return 0;
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

}  // namespace

Footprint measure_footprint() {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (const pid_t pid = std::atoi(entry.path().filename().c_str())) children.emplace(parent_of(pid), pid);
  }
  // The driver's parent is the raylet, whose parent is the supervisor of all the services.
  std::vector<pid_t> family{parent_of(::getppid())};
  Footprint footprint;
  for (size_t i = 0; i < family.size(); ++i) {
    const pid_t pid = family[i];
    if (pid == ::getpid()) continue;
    for (auto [child, end] = children.equal_range(pid); child != end; ++child)
      family.push_back(child->second);
    ++footprint.processes;
    footprint.cpu_seconds += cpu_seconds_of(pid);
    footprint.pss_mib += static_cast<double>(read_field(pid, "smaps_rollup", "Pss:")) / 1024;
  }
  return footprint;
}

}  // namespace rt::jobs
