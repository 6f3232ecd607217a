#include "support/private_cluster.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

#include "service/process.hpp"

namespace rt::cli {
namespace {

constexpr Duration max_time_to_stop = 15s;
constexpr Duration max_time_to_notice = 5s;

}  // namespace

PrivateCluster::PrivateCluster(const service::NodeSettings& node)
    : home_(folder_.path()),
      token_(wire::ensure_token(home_.token_file())),
      head_({.home = home_.path(), .address = "127.0.0.1:0", .is_private = true, .node = node},
            lifeline_.read.get(), last_words_.write.get()) {
  lifeline_.read = {};
  last_words_.write = {};
}

service::ClusterInfo PrivateCluster::wait_until_ready() {
  head_.wait_until_ready();
  if (const std::optional<service::ClusterInfo> info = service::find_cluster(home_)) return *info;
  throw Failure("the private cluster ended as soon as it had started: " + stop());
}

std::string PrivateCluster::stop_after_loss() {
  service::wait_readable(last_words_.read.get(), Clock::now() + max_time_to_notice);
  return stop();
}

std::string PrivateCluster::stop() noexcept {
  if (std::exchange(stopped_, true) || head_.pid() == 0) return "";
  lifeline_.write = {};
  // The supervisor alone has the other end, and writes to it only on its way out.
  if (!service::wait_readable(last_words_.read.get(), Clock::now() + max_time_to_stop)) {
    service::kill_descendants(head_.pid());
    ::kill(head_.pid(), SIGKILL);
  }
  service::wait_for_child(head_.pid());
  std::array<char, PIPE_BUF> words;
  const ssize_t count = ::read(last_words_.read.get(), words.data(), words.size());
  return {words.data(), static_cast<size_t>(std::max<ssize_t>(0, count))};
}

}  // namespace rt::cli
