#include <fmt/core.h>

#include <csignal>

#include "base/json.hpp"
#include "commands.hpp"
#include "service/cluster_file.hpp"
#include "service/launch.hpp"
#include "service/process.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

/// The supervisor gives its services two periods of grace, one after the other.
constexpr Duration max_time_to_stop = 3 * service::stop_grace;

void stop_supervisor(pid_t pid, const Fd& supervisor) {
  service::signal_process(supervisor, SIGTERM);
  service::signal_process(supervisor, SIGCONT);
  // It is the last to go: it exits when nothing is left below it.
  if (service::wait_readable(supervisor.get(), Clock::now() + max_time_to_stop)) return;
  print_to_stderr("warning: the cluster did not stop when it was asked to, and is killed\n");
  service::signal_process(supervisor, SIGSTOP);
  service::kill_descendants(pid);
  service::signal_process(supervisor, SIGKILL);
  if (!service::wait_readable(supervisor.get(), Clock::now() + service::stop_grace)) {
    throw Failure(fmt::format("the cluster's supervisor, process {}, does not die when it is killed", pid));
  }
}

/// It only chooses a word, so it waits for nothing and a damaged file is no obstacle.
bool has_joined_a_head(const service::Home& home) {
  try {
    return Json::parse(read_file(home.cluster_file()))["node"].integer() != 0;
  } catch (const Failure&) {
    return false;
  }
}

int stop() {
  const service::Home home = service::Home::from_environment();
  const std::optional<pid_t> pid = service::lock_holder(home);
  if (!pid) {
    print(fmt::format("No cluster is running in {}.\n", home.path()));
    return 0;
  }
  if (*pid == 0) {
    throw Failure(fmt::format(
        "the cluster of {} runs in another container or on another host\n  stop it from there", home.path()));
  }
  const bool has_joined = has_joined_a_head(home);
  // If the pid still has the lock after it was opened, the descriptor names the supervisor and no successor.
  const Fd supervisor = service::open_process(*pid);
  if (service::lock_holder(home) == pid) {
    if (!service::signal_process(supervisor, 0)) fail_with_errno(fmt::format("cannot stop process {}", *pid));
    stop_supervisor(*pid, supervisor);
  }
  print(fmt::format("Stopped the {} in {}.\n", has_joined ? "node" : "cluster", home.path()));
  return 0;
}

}  // namespace

void add_stop(Command rt) {
  rt.subcommand("stop", "Stop the head or node of RT_HOME, and its jobs", "rt stop\nRT_HOME=/data/rt rt stop")
      .run(stop);
}

}  // namespace rt::cli
