#include "meeting.hpp"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <netinet/in.h>

#include <fstream>

#include "address.hpp"
#include "base/failure.hpp"
#include "loading.hpp"

namespace rt::collective::device {
namespace {

/// Well after 2.14, which brought non-blocking communicators.
constexpr int oldest_nccl = 21800;

struct Introduction {
  GpuIdentity gpu;
  /// Containers on one machine have this in common, whatever they call themselves.
  std::array<char, 40> boot{};
  int nccl_version = 0;
  /// Why this member cannot use NCCL, if it cannot.
  std::array<char, 400> excuse{};
};

bool is_same_host(const sockaddr& a, const sockaddr_storage& b) {
  if (a.sa_family != b.ss_family) return false;
  if (a.sa_family == AF_INET) {
    return reinterpret_cast<const sockaddr_in&>(a).sin_addr.s_addr ==
           reinterpret_cast<const sockaddr_in&>(b).sin_addr.s_addr;
  }
  return IN6_ARE_ADDR_EQUAL(&reinterpret_cast<const sockaddr_in6&>(a).sin6_addr,
                            &reinterpret_cast<const sockaddr_in6&>(b).sin6_addr);
}

/// NCCL reads these once in a process. Left alone it takes the first interface that it likes.
void choose_interface(const std::string& host) {
  const sockaddr_storage address = socket_address(host, 0);
  ifaddrs* all = nullptr;
  if (std::getenv("NCCL_SOCKET_IFNAME") != nullptr || ::getifaddrs(&all) != 0) return;
  for (const ifaddrs* each = all; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || !is_same_host(*each->ifa_addr, address)) continue;
    // Without the sign, eth1 would stand for eth10 too.
    ::setenv("NCCL_SOCKET_IFNAME", fmt::format("={}", each->ifa_name).c_str(), 0);
    ::setenv("NCCL_SOCKET_FAMILY", address.ss_family == AF_INET ? "AF_INET" : "AF_INET6", 0);
  }
  ::freeifaddrs(all);
}

std::string version_text(int code) {
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

Introduction introduce(const DeviceSetting& setting, Gpu& gpu) {
  Introduction own{.gpu = gpu.identity()};
  std::ifstream("/proc/sys/kernel/random/boot_id").read(own.boot.data(), own.boot.size());
  try {
    choose_interface(setting.address);
    own.nccl_version = nccl_plugin().version();
    if (own.nccl_version < oldest_nccl) throw Failure("it is older than " + version_text(oldest_nccl));
    gpu.load_kernels();
  } catch (const Failure& failure) {
    std::string_view(failure.what()).copy(own.excuse.data(), own.excuse.size() - 1);
  }
  return own;
}

bool share_a_gpu(const Introduction& a, const Introduction& b) {
  return a.gpu.uuid == b.gpu.uuid || (a.boot == b.boot && a.gpu.bus == b.gpu.bus);
}

}  // namespace

std::string find_obstacle(Backend& host, const DeviceSetting& setting, Gpu& gpu) {
  const std::vector<Introduction> all = gather(host, setting.size, introduce(setting, gpu));
  for (int rank = 0; rank < setting.size; ++rank) {
    if (all[rank].excuse[0] != 0)
      return fmt::format("rank {} cannot use NCCL: {}", rank, all[rank].excuse.data());
    if (all[rank].nccl_version != all[0].nccl_version) {
      return fmt::format("rank 0 has NCCL {}, and rank {} has {}", version_text(all[0].nccl_version), rank,
                         version_text(all[rank].nccl_version));
    }
    for (int other = 0; other < rank; ++other) {
      if (share_a_gpu(all[other], all[rank])) {
        return fmt::format(
            "ranks {} and {} share a GPU, and NCCL takes one rank a device\n  give each member `.gpus = 1`",
            other, rank);
      }
    }
  }
  return {};
}

UniqueId share_id(Backend& host, int rank) {
  UniqueId id = rank == 0 ? nccl_plugin().new_id() : UniqueId{};
  host.run({.kind = Kind::broadcast, .outputs = {{id.data(), id.size()}}});
  return id;
}

}  // namespace rt::collective::device
