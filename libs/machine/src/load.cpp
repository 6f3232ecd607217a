#include "machine/load.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "cgroup.hpp"
#include "numbers.hpp"

namespace rt::machine {
namespace {

/// A line of /proc/stat is a name, then user, nice, system, idle, iowait, irq and softirq.
int64_t busy_ticks(const std::string& report, const std::vector<int>& cores) {
  int64_t ticks = 0;
  for (const std::string& line : split(report.substr(0, report.find("\nintr")), '\n')) {
    if (!line.starts_with("cpu") || line.starts_with("cpu ")) continue;
    const std::vector<std::string> fields = split(line, ' ');
    const int64_t core = leading_count(fields[0].substr(3)).value_or(-1);
    if (fields.size() < 8 || !std::ranges::binary_search(cores, core)) continue;
    for (const size_t field : {1, 2, 3, 6, 7}) ticks += leading_count(fields[field]).value_or(0);
  }
  return ticks;
}

}  // namespace

CpuGauge::CpuGauge(std::vector<int> cores, std::string root)
    : cores_(std::move(cores)), root_(std::move(root)) {
  for (const auto& [path, unified] : cgroup_folders(root_)) {
    const std::string quota = try_read_file(path + (unified ? "/cpu.max" : "/cpu.cfs_quota_us")).value_or("");
    const std::string file = path + (unified ? "/cpu.stat" : "/cpuacct.usage");
    if (!leading_count(quota) || !try_read_file(file)) continue;
    cgroup_file_ = file;
    cgroup_seconds_per_count_ = unified ? 1e-6 : 1e-9;
    break;
  }
}

double CpuGauge::busy_seconds() const {
  if (cgroup_file_.empty()) {
    const int64_t ticks = busy_ticks(try_read_file(root_ + "/proc/stat").value_or(""), cores_);
    return static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
  }
  // cpu.stat starts with "usage_usec N", and cpuacct.usage is one number.
  const std::string report = try_read_file(cgroup_file_).value_or("");
  const int64_t count = leading_count(report.substr(report.find(' ') + 1)).value_or(0);
  return static_cast<double>(count) * cgroup_seconds_per_count_;
}

}  // namespace rt::machine
