#include "service/cluster_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "base/failure.hpp"
#include "base/json.hpp"
#include "service/report.hpp"

namespace rt::service {
namespace {

constexpr int64_t cluster_file_version = 1;
/// Only a command that races with `rt start` ever looks twice.
constexpr Duration time_between_looks = 5ms;

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

std::optional<ClusterInfo> read_cluster_file(const Home& home, pid_t holder) {
  const std::optional<std::string> text = try_read_file(home.cluster_file());
  if (!text) return std::nullopt;
  try {
    const Json file = Json::parse(*text);
    if (file["version"].integer() > cluster_file_version) {
      throw Failure("a newer rt wrote it\n  use that release, or run `rt stop`");
    }
    if (holder != 0 && file["pid"].integer() != holder) return std::nullopt;
    return ClusterInfo{file["address"].text(), file["dashboard_url"].text(),
                       NodeId{static_cast<uint32_t>(file["node"].integer())}, file["raylet_address"].text()};
  } catch (const Failure& failure) {
    throw Failure(fmt::format("cannot read {}: {}", home.cluster_file(), failure.what()));
  }
}

}  // namespace

Fd try_lock(const Home& home) {
  Fd file = Fd::checked(::open(home.lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
                        "cannot open " + home.lock_file());
  struct flock lock = whole_file();
  if (::fcntl(file.get(), F_SETLK, &lock) == 0) return file;
  if (errno != EAGAIN && errno != EACCES) fail_with_errno("cannot lock " + home.lock_file());
  return {};
}

std::optional<pid_t> lock_holder(const Home& home) {
  const Fd file(::open(home.lock_file().c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct flock lock = whole_file();
  if (!file || ::fcntl(file.get(), F_GETLK, &lock) != 0) fail_with_errno("cannot check " + home.lock_file());
  if (lock.l_type == F_UNLCK) return std::nullopt;
  return std::max<pid_t>(0, lock.l_pid);
}

void write_cluster_file(const Home& home, const ClusterInfo& info) {
  Json file = Json::object();
  file.set("version", cluster_file_version).set("rt_version", RT_VERSION).set("pid", ::getpid());
  file.set("address", info.address).set("dashboard_url", info.dashboard_url);
  file.set("node", number(info.node)).set("raylet_address", info.raylet_address);
  replace_file(home.cluster_file(), file.dump(2) + "\n", 0600, Durable::no);
}

std::optional<ClusterInfo> find_cluster(const Home& home) {
  const Instant deadline = Clock::now() + start_timeout;
  while (const std::optional<pid_t> holder = lock_holder(home)) {
    if (std::optional<ClusterInfo> info = read_cluster_file(home, *holder)) return info;
    if (Clock::now() > deadline) {
      throw Failure(fmt::format("the cluster of {} does not become ready\n  see {}, or run `rt stop`",
                                home.path(), home.log_folder()));
    }
    std::this_thread::sleep_for(time_between_looks);
  }
  return std::nullopt;
}

}  // namespace rt::service
