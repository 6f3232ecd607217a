#include "doctor/findings.hpp"

#include <fmt/core.h>

#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace rt::cli {
namespace {

using Verdict = Finding::Verdict;
using launch::Facts;

constexpr int64_t least_open_files = 4096;
constexpr int64_t least_processes = 1024;
constexpr int64_t least_dev_shm_bytes = limits::gib;
/// rt keeps no deadline by the date, but logs and timelines are merged by it. MUNGE refuses at five minutes.
constexpr Duration noticeable_offset = 1s;
constexpr Duration harmful_offset = 1min;

std::string limit_text(int64_t limit) { return limit < 0 ? "unlimited" : std::to_string(limit); }
std::string cuda_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// NCCL has counted in two ways.
std::string nccl_text(int version) {
  const int major = version >= 10'000 ? 10'000 : 1000;
  return fmt::format("{}.{}.{}", version / major, version % major / 100, version % 100);
}

Finding shared_memory(const Facts& facts) {
  if (!facts.shared_memory_error.empty())
    return {"", "shared memory", Verdict::failed, "memfd_create and mmap fail: " + facts.shared_memory_error,
            "allow them in the container's seccomp profile"};
  const std::string detail = fmt::format("/dev/shm has {} free", format_bytes(facts.dev_shm_bytes));
  if (facts.dev_shm_bytes >= least_dev_shm_bytes) return {"", "shared memory", Verdict::ok, detail};
  return {"", "shared memory", Verdict::warning,
          detail + "; rt needs none, but NCCL and PyTorch's data loaders do",
          "run `mount -o remount,size=8G /dev/shm`, or give Docker --shm-size=8g"};
}

Finding process_limits(const Facts& facts) {
  const auto is_under = [](int64_t limit, int64_t least) { return limit >= 0 && limit < least; };
  const std::string detail =
      fmt::format("{} open files, {} processes", limit_text(facts.open_files), limit_text(facts.processes));
  std::vector<std::string> lines;
  if (is_under(facts.open_files, least_open_files)) lines.emplace_back("`* - nofile 65536`");
  if (is_under(facts.processes, least_processes)) lines.emplace_back("`* - nproc 65536`");
  const bool starves_rdma = facts.has_infiniband && facts.locked_bytes >= 0;
  if (starves_rdma) lines.emplace_back("`* - memlock unlimited`");
  if (lines.empty()) return {"", "limits", Verdict::ok, detail};
  return {"", "limits", Verdict::warning,
          detail + (starves_rdma ? fmt::format(", and only {} that InfiniBand may lock",
                                               format_bytes(facts.locked_bytes))
                                 : ""),
          fmt::format("add {} to /etc/security/limits.conf", join_with_and(lines))};
}

Finding cuda_driver(const Facts& facts) {
  if (facts.cuda_version == 0 && facts.nvidia_cards == 0 && facts.gpus == 0)
    return {"", "CUDA driver", Verdict::ok, "none, and no NVIDIA card"};
  if (facts.cuda_version == 0) {
    return {"", "CUDA driver", Verdict::failed,
            fmt::format("libcuda.so.1 is missing, though it has {}",
                        counted(std::max(facts.nvidia_cards, facts.gpus), "GPU")),
            "install NVIDIA's driver; in Docker, add --gpus all"};
  }
  const std::string version = "CUDA " + cuda_text(facts.cuda_version);
  if (facts.cuda_error.empty() || (facts.nvidia_cards == 0 && facts.gpus == 0))
    return {"", "CUDA driver", Verdict::ok, version};
  return {"", "CUDA driver", Verdict::failed, fmt::format("{} does not start: {}", version, facts.cuda_error),
          "see what `nvidia-smi` says; after an update of the driver, reboot"};
}

Finding gpus(const Facts& facts) {
  const std::string detail = facts.gpus == 0 ? "none" : std::to_string(facts.gpus);
  if (facts.gpus > 0 || facts.nvidia_cards == 0) return {"", "GPUs", Verdict::ok, detail};
  return {
      "", "GPUs", Verdict::warning,
      fmt::format("none is visible, of {}", counted(facts.nvidia_cards, "card")),
      "check CUDA_VISIBLE_DEVICES, and that you may open /dev/nvidia*; under Slurm, ask for --gres=gpu:N"};
}

Finding nccl(const Facts& facts) {
  if (facts.gpus == 0) return {"", "NCCL", Verdict::ok, "not needed"};
  if (facts.nccl_version != 0) return {"", "NCCL", Verdict::ok, nccl_text(facts.nccl_version)};
  return {"", "NCCL", Verdict::warning, "libnccl.so.2 is missing, so rt's collectives go through host memory",
          "install libnccl2, or add its folder to LD_LIBRARY_PATH; PyTorch brings its own"};
}

}  // namespace

std::vector<Finding> judge_host(const std::string& host, const Facts& facts) {
  std::vector<Finding> findings{shared_memory(facts), process_limits(facts), cuda_driver(facts), gpus(facts),
                                nccl(facts)};
  for (Finding& finding : findings) finding.where = host;
  return findings;
}

Finding judge_clock(const std::string& host, Duration offset, Duration error) {
  const Duration least = std::chrono::abs(offset) - error;
  if (least < noticeable_offset)
    return {
        host, "clock", Verdict::ok,
        fmt::format("within {} of this host's", format_duration(std::chrono::ceil<std::chrono::milliseconds>(
                                                    std::chrono::abs(offset) + error)))};
  return {host, "clock", least < harmful_offset ? Verdict::warning : Verdict::failed,
          fmt::format("{} {} this host's", format_duration(std::chrono::abs(offset)),
                      offset > 0s ? "ahead of" : "behind"),
          "run `timedatectl set-ntp true` on both, or install chrony"};
}

std::vector<Finding> judge_differences(const std::vector<std::pair<std::string, Facts>>& hosts) {
  std::map<int, std::vector<std::string>> by_version;
  for (const auto& [name, facts] : hosts) {
    if (facts.nccl_version != 0) by_version[facts.nccl_version].push_back(name);
  }
  if (by_version.size() <= 1) return {};
  std::vector<std::string> parts;
  parts.reserve(by_version.size());
  for (const auto& [version, names] : by_version)
    parts.push_back(fmt::format("{} on {}", nccl_text(version), join_with_and(names)));
  return {{"all", "NCCL", Verdict::failed, "its versions differ: " + join(parts, "; "),
           "install one version on every host"}};
}

}  // namespace rt::cli
