#include "machine/memory.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "cgroup.hpp"
#include "numbers.hpp"

namespace rt::machine {
namespace {

/// The names of one cgroup version's files, and of the lines of its memory.stat.
struct Dialect {
  std::vector<const char*> limits;
  const char* usage;
  std::string active_cache;
  std::string inactive_cache;
};

std::string content(const std::string& folder, const char* name) {
  return try_read_file(folder + "/" + name).value_or("");
}

/// The number after `label` on the line that starts so, or 0.
uint64_t field(const std::string& report, const std::string& label) {
  const size_t at = ("\n" + report).find("\n" + label);
  if (at == std::string::npos) return 0;
  return leading_count(std::string_view(report).substr(at + label.size())).value_or(0);
}

MemoryUse cgroup_use(const std::string& folder, const Dialect& dialect, uint64_t host_bytes) {
  uint64_t limit = host_bytes;
  for (const char* name : dialect.limits)
    limit = std::min<uint64_t>(limit, leading_count(content(folder, name)).value_or(limit));
  if (limit == host_bytes) return {};
  // In this order, a cache that grows between the two reads makes the use seem lower and kills nothing.
  const uint64_t usage = leading_count(content(folder, dialect.usage)).value_or(0);
  const std::string report = content(folder, "memory.stat");
  const uint64_t cache = field(report, dialect.active_cache) + field(report, dialect.inactive_cache);
  return {usage - std::min(usage, cache), limit, true};
}

}  // namespace

MemoryGauge::MemoryGauge(std::string root) : root_(std::move(root)) {
  for (const CgroupFolder& folder : cgroup_folders(root_)) {
    if (content(folder.path, "memory.stat").empty()) continue;
    (folder.unified ? version_2_folders_ : version_1_folders_).push_back(folder.path);
  }
}

MemoryUse MemoryGauge::read() const {
  const std::string report = content(root_ + "/proc", "meminfo");
  const uint64_t total = field(report, "MemTotal:") * limits::kib;
  MemoryUse fullest{total - std::min(total, field(report, "MemAvailable:") * limits::kib), total};
  const auto consider = [&](const std::vector<std::string>& folders, const Dialect& dialect) {
    for (const std::string& folder : folders) {
      if (const MemoryUse use = cgroup_use(folder, dialect, total); use.share() > fullest.share())
        fullest = use;
    }
  };
  consider(
      version_1_folders_,
      {{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_active_file ", "total_inactive_file "});
  consider(version_2_folders_,
           {{"memory.max", "memory.high"}, "memory.current", "active_file ", "inactive_file "});
  return fullest;
}

std::map<pid_t, uint64_t> private_bytes_by_group() {
  std::map<pid_t, uint64_t> bytes;
  const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir("/proc"), ::closedir);
  while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
    const std::optional<int64_t> pid = leading_count(entry->d_name);
    const pid_t group = pid ? ::getpgid(static_cast<pid_t>(*pid)) : 0;
    if (group > 0)
      bytes[group] +=
          field(content(std::string("/proc/") + entry->d_name, "status"), "RssAnon:") * limits::kib;
  }
  return bytes;
}

}  // namespace rt::machine
