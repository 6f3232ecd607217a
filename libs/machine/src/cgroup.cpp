#include "cgroup.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "machine/machine.hpp"
#include "numbers.hpp"

namespace rt::machine {
namespace {

constexpr int64_t max_core = 1 << 16;
constexpr int64_t default_period_us = 100'000;
/// Version 1 spells "no limit" as a number near 2^63.
constexpr int64_t unlimited_from = int64_t{1} << 60;

/// A mounted hierarchy. Version 2 has one, with no named controller.
struct Mount {
  /// The cgroup that appears at `folder`: in a container, the container's own.
  std::string top;
  std::string folder;
  bool unified = false;
  std::vector<std::string> options;
};

/// The kernel writes a space in a path as \040.
std::string unescape(std::string_view field) {
  std::string path;
  for (size_t i = 0; i < field.size(); ++i) {
    int code = 0;
    const bool escaped = field[i] == '\\' && i + 3 < field.size() &&
                         std::from_chars(&field[i + 1], &field[i + 1] + 3, code, 8).ec == std::errc();
    path += escaped ? static_cast<char>(code) : field[i];
    if (escaped) i += 3;
  }
  return path;
}

std::vector<Mount> cgroup_mounts(const std::string& root) {
  std::vector<Mount> mounts;
  for (const std::string& line : split(try_read_file(root + "/proc/self/mountinfo").value_or(""), '\n')) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    const std::vector<std::string> fields = split(line, ' ');
    const size_t dash = std::ranges::find(fields, "-") - fields.begin();
    if (dash < 5 || dash + 3 >= fields.size()) continue;
    mounts.push_back({.top = unescape(fields[3]),
                      .folder = root + unescape(fields[4]),
                      .unified = fields[dash + 1] == "cgroup2",
                      .options = split(fields[dash + 3], ',')});
  }
  return mounts;
}

/// The folder of the cgroup at `path`, then those of its ancestors as far up as the mount shows.
std::vector<std::string> folders_upwards(const Mount& mount, std::string path) {
  if (mount.top != "/") path = (path + "/").starts_with(mount.top + "/") ? path.substr(mount.top.size()) : "";
  if (path == "/" || path.starts_with("/..") || !path.starts_with('/')) path.clear();
  std::vector<std::string> folders{mount.folder + path};
  while (!path.empty()) {
    path.resize(path.rfind('/'));
    folders.push_back(mount.folder + path);
  }
  return folders;
}

void tighten(std::optional<int64_t>& limit, std::optional<int64_t> other) {
  if (other && *other < unlimited_from && (!limit || *other < *limit)) limit = other;
}

std::optional<Amount> quota_cpus(std::optional<int64_t> quota_us, std::optional<int64_t> period_us) {
  if (!quota_us || period_us == 0) return std::nullopt;
  return static_cast<Amount>(static_cast<double>(*quota_us) * one_unit /
                             period_us.value_or(default_period_us));
}

void read_folder(const std::string& folder, bool unified, CgroupLimits& limits) {
  const auto file = [&](const char* name) { return try_read_file(folder + "/" + name).value_or(""); };
  if (unified) {
    const std::string cpu = file("cpu.max");
    tighten(limits.cpus, quota_cpus(leading_count(cpu), leading_count(cpu.substr(cpu.find(' ') + 1))));
    tighten(limits.memory_bytes, leading_count(file("memory.max")));
    // Past memory.high the kernel slows a process to a crawl, which is a limit in all but name.
    tighten(limits.memory_bytes, leading_count(file("memory.high")));
  } else {
    tighten(limits.cpus,
            quota_cpus(leading_count(file("cpu.cfs_quota_us")), leading_count(file("cpu.cfs_period_us"))));
    tighten(limits.memory_bytes, leading_count(file("memory.limit_in_bytes")));
  }
  // The effective set already obeys the ancestors, so the nearest one is the answer.
  if (limits.cores) return;
  std::vector<int> cores = parse_core_list(file(unified ? "cpuset.cpus.effective" : "cpuset.effective_cpus"));
  if (cores.empty()) cores = parse_core_list(file("cpuset.cpus"));
  if (!cores.empty()) limits.cores = std::move(cores);
}

bool serves(const Mount& mount, const std::vector<std::string>& controllers) {
  if (mount.unified) return controllers.empty();
  return std::ranges::any_of(controllers, [&](const std::string& name) {
    return (name == "cpu" || name == "cpuset" || name == "memory") &&
           std::ranges::count(mount.options, name) > 0;
  });
}

}  // namespace

std::vector<int> parse_core_list(std::string_view text) {
  std::vector<int> cores;
  for (const std::string& range : split(trim(text), ',')) {
    const std::optional<int64_t> first = leading_count(range);
    const std::optional<int64_t> last = leading_count(range.substr(range.find('-') + 1));
    if (!first || !last || *last >= max_core) continue;
    for (int64_t core = *first; core <= *last; ++core) cores.push_back(static_cast<int>(core));
  }
  return cores;
}

std::vector<CgroupFolder> cgroup_folders(const std::string& root) {
  std::vector<CgroupFolder> folders;
  const std::vector<Mount> mounts = cgroup_mounts(root);
  // Each line is NUMBER:CONTROLLERS:PATH, and the path may have colons of its own.
  for (const std::string& line : split(try_read_file(root + "/proc/self/cgroup").value_or(""), '\n')) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::vector<std::string> controllers = split(line.substr(first + 1, second - first - 1), ',');
    for (const Mount& mount : mounts) {
      if (!serves(mount, controllers)) continue;
      for (const std::string& folder : folders_upwards(mount, line.substr(second + 1))) {
        folders.push_back({folder, mount.unified});
      }
    }
  }
  return folders;
}

CgroupLimits read_cgroup_limits(const std::string& root) {
  CgroupLimits limits;
  for (const CgroupFolder& folder : cgroup_folders(root)) read_folder(folder.path, folder.unified, limits);
  return limits;
}

}  // namespace rt::machine
