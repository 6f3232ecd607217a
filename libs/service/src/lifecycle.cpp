#include "service/lifecycle.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/failure.hpp"
#include "service/cluster_file.hpp"
#include "service/install.hpp"
#include "service/process.hpp"
#include "service/report.hpp"

namespace rt::service {
namespace {

/// The supervisor gives its services two periods of grace, one after the other.
constexpr Duration max_time_to_stop = 3 * stop_grace;

Stopped stop_supervisor(pid_t pid, const Fd& supervisor) {
  signal_process(supervisor, SIGTERM);
  signal_process(supervisor, SIGCONT);
  // It is the last to go: it exits when nothing is left below it.
  if (wait_readable(supervisor.get(), Clock::now() + max_time_to_stop)) return Stopped::when_asked;
  signal_process(supervisor, SIGSTOP);
  kill_descendants(pid);
  signal_process(supervisor, SIGKILL);
  if (!wait_readable(supervisor.get(), Clock::now() + stop_grace)) {
    throw Failure(fmt::format("the cluster's supervisor, process {}, does not die when it is killed", pid));
  }
  return Stopped::by_force;
}

}  // namespace

StartingNode::StartingNode(const Settings& settings, int input, int errors) {
  const Fd nothing = Fd::checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
  Pipe report;
  SpawnOptions options{.argv = to_arguments(settings),
                       .descriptors = {{input >= 0 ? input : nothing.get(), STDIN_FILENO},
                                       {nothing.get(), STDOUT_FILENO},
                                       {errors >= 0 ? errors : nothing.get(), STDERR_FILENO},
                                       {report.write.get(), report_descriptor}},
                       .group = SpawnOptions::Group::own_session};
  options.directory = "/";
  options.argv.insert(options.argv.begin(), Install::of_this_program().service("supervisor"));
  pid_ = spawn(options);
  report_ = std::move(report.read);
}

void StartingNode::wait_until_ready() {
  // The supervisor has a deadline of its own, and knows better what is late.
  const Report report = read_report(report_, Clock::now() + 2 * start_timeout);
  if (report.kind == Report::Kind::ready) return;
  if (report.kind == Report::Kind::late) ::kill(pid_, SIGKILL);
  const int status = wait_for_child(std::exchange(pid_, 0));
  if (report.kind == Report::Kind::failed) throw Failure(report.message);
  throw Failure("the node did not start: rt-supervisor " + describe_exit(status));
}

Stopped stop_node(const Home& home) {
  const std::optional<pid_t> pid = lock_holder(home);
  if (!pid) return Stopped::nothing_ran;
  if (*pid == 0) {
    throw Failure(fmt::format(
        "the cluster of {} runs in another container or on another host\n  stop it from there", home.path()));
  }
  // If the pid still has the lock after it was opened, the descriptor names the supervisor and no successor.
  const Fd supervisor = open_process(*pid);
  if (lock_holder(home) != pid) return Stopped::when_asked;
  if (!signal_process(supervisor, 0)) fail_with_errno(fmt::format("cannot stop process {}", *pid));
  return stop_supervisor(*pid, supervisor);
}

}  // namespace rt::service
