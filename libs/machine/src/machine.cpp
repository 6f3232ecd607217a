#include "machine/machine.hpp"

#include <dirent.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "numbers.hpp"

namespace rt::machine {
namespace {

/// The most cores that a kernel can be built for.
constexpr int max_cores = 8192;

std::vector<int> affinity_cores() {
  std::array<cpu_set_t, max_cores / CPU_SETSIZE> mask{};
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) fail_with_errno("cannot read the affinity mask");
  std::vector<int> cores;
  for (int core = 0; core < max_cores; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

int64_t host_memory_bytes(const std::string& root) {
  constexpr std::string_view label = "MemTotal:";
  const std::string report = try_read_file(root + "/proc/meminfo").value_or("");
  const auto kib = report.starts_with(label) ? leading_count(report.substr(label.size())) : std::nullopt;
  return kib ? *kib * 1024 : ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
}

std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0' ? name.data() : "localhost";
}

}  // namespace

bool other_raylets_run(const std::string& root) {
  const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir((root + "/proc").c_str()), ::closedir);
  while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
    const std::optional<int64_t> pid = leading_count(entry->d_name);
    if (!pid || *pid == ::getpid()) continue;
    constexpr std::string_view name = " (rt-raylet) ";
    const std::string status = try_read_file(root + "/proc/" + entry->d_name + "/stat").value_or("");
    const size_t at = status.find(name);
    if (at != std::string::npos && status[at + name.size()] != 'Z') return true;
  }
  return false;
}

Machine detect(const std::string& root) {
  const CgroupLimits limits = read_cgroup_limits(root);
  Machine machine{.host_name = host_name(),
                  .cores = affinity_cores(),
                  .memory_bytes = host_memory_bytes(root),
                  .gpus = detect_gpus(std::getenv("CUDA_VISIBLE_DEVICES")),
                  .other_raylets = other_raylets_run(root)};
  if (limits.cores) {
    std::vector<int> allowed = machine.cores;
    std::erase_if(allowed, [&](int core) { return std::ranges::count(*limits.cores, core) == 0; });
    if (!allowed.empty()) machine.cores = std::move(allowed);
  }
  machine.cpus = static_cast<Amount>(machine.cores.size()) * one_unit;
  // Below one CPU no task of the default size could ever run.
  if (limits.cpus) machine.cpus = std::clamp(*limits.cpus, one_unit, machine.cpus);
  if (limits.memory_bytes) machine.memory_bytes = std::min(machine.memory_bytes, *limits.memory_bytes);
  return machine;
}

}  // namespace rt::machine
