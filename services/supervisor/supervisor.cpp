#include "supervisor.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "service/process.hpp"
#include "service/sockets.hpp"

namespace rt::supervisor {
namespace {

/// It saves a scan of /proc where there can be nothing to find.
bool has_children() {
  siginfo_t info{};
  return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

Fd listen_at(std::string& address, std::string_view flag) {
  service::Listening listening = service::listen_on(service::Endpoint::parse(address), flag);
  address = listening.endpoint.text();
  return std::move(listening.socket);
}

/// `address` becomes the one to dial.
Fd listen_for_callers(std::string& address, std::string_view flag) {
  Fd socket = listen_at(address, flag);
  address = service::Endpoint::parse(address).for_dialling().text();
  return socket;
}

}  // namespace

Supervisor::Supervisor(service::Settings settings, const Signals& signals, int lifeline)
    : signals_(signals),
      lifeline_(lifeline),
      home_(settings.home),
      is_private_(settings.is_private),
      joins_(settings.joins) {
  // Orphans then come to this process and not to init, so none can slip away.
  if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) fail_with_errno("cannot become a child subreaper");
  if (has_children()) inherited_ = service::descendants(::getpid());
  Fd control = joins_ ? Fd() : listen_for_callers(settings.address, "--port");
  Fd raylet = listen_at(settings.raylet_address, joins_ ? "--port" : "--node-port");
  Fd dashboard = is_private_ || joins_ ? Fd() : listen_at(settings.dashboard_address, "--dashboard-port");
  info_ = {.address = settings.address,
           .dashboard_url = service::dashboard_url(settings),
           .raylet_address = settings.raylet_address};
  if (control) children_.emplace_back("control", settings, std::move(control));
  children_.emplace_back("raylet", settings, std::move(raylet));
  if (dashboard) children_.emplace_back("dashboard", settings, std::move(dashboard));
  if (!settings.autoscaler.empty()) children_.emplace_back("autoscaler", settings, Fd());
}

Supervisor::~Supervisor() {
  try {
    // Nothing of a private cluster, or of one that never started, is worth winding down.
    if (started_ && !is_private_) {
      const Instant deadline = Clock::now() + service::stop_grace;
      std::for_each(children_.begin() + 1, children_.end(), [](Child& child) { child.ask_to_stop(); });
      std::for_each(children_.begin() + 1, children_.end(), [&](Child& child) { child.finish(deadline); });
      children_.front().ask_to_stop();
      children_.front().finish(Clock::now() + service::stop_grace);
    }
    if (has_children()) service::kill_descendants(::getpid(), inherited_);
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  } catch (const Failure& failure) {
    log_warning(failure.what());
  }
}

bool Supervisor::wait(std::vector<pollfd>& watched, Instant deadline) const {
  const size_t first_own = watched.size();
  watched.push_back({.fd = signals_.stop.get(), .events = POLLIN});
  watched.push_back({.fd = lifeline_, .events = POLLIN});
  if (::poll(watched.data(), watched.size(), milliseconds_until(deadline)) < 0 && errno != EINTR)
    fail_with_errno("cannot wait");
  return watched[first_own].revents == 0 && watched[first_own + 1].revents == 0;
}

void Supervisor::start() {
  for (Child& child : children_) child.start();
  const Instant deadline = Clock::now() + service::start_timeout;
  while (std::ranges::any_of(children_, [](const Child& child) { return child.report_fd() >= 0; })) {
    std::vector<pollfd> watched;
    watched.reserve(children_.size());
    for (const Child& child : children_) watched.push_back({.fd = child.report_fd(), .events = POLLIN});
    if (!wait(watched, deadline)) throw Failure("the cluster was stopped before it was ready");
    for (size_t i = 0; i < children_.size(); ++i) {
      const bool late = watched[i].fd >= 0 && Clock::now() >= deadline;
      if (watched[i].revents == 0 && !late) continue;
      const std::string news = children_[i].expect_ready(deadline);
      if (joins_) note_node(news);
    }
  }
  share_system_cores();
  started_ = true;
}

void Supervisor::note_node(const std::string& news) {
  const NodeId node{static_cast<uint32_t>(std::stoul(news))};
  // The number changes when another cluster has taken the head's place.
  if (std::exchange(info_.node, node) != node && started_) service::write_cluster_file(home_, info_);
}

/// The raylet decides which cores are the system's, and moves there. The other services follow it.
/// This process stays, since a restarted raylet counts the cores that it inherits.
void Supervisor::share_system_cores() {
  cpu_set_t own;
  cpu_set_t system;
  if (::sched_getaffinity(0, sizeof own, &own) != 0 ||
      ::sched_getaffinity(raylet().pid(), sizeof system, &system) != 0 || CPU_EQUAL(&own, &system)) {
    return;
  }
  for (Child& child : children_) {
    if (&child != &raylet()) child.confine(system);
  }
}

void Supervisor::run() {
  while (true) {
    std::vector<pollfd> watched{{.fd = signals_.child_exit.get(), .events = POLLIN},
                                {.fd = joins_ ? raylet().report_fd() : -1, .events = POLLIN}};
    if (!wait(watched, never)) return;
    if (watched[1].revents != 0) {
      if (const std::optional<std::string> news = raylet().take_report()) note_node(*news);
    }
    signals_.clear_child_exit();
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      std::erase(inherited_, pid);
      const auto child = std::ranges::find(children_, pid, &Child::pid);
      if (child != children_.end() && !on_exit(*child, status)) return;
    }
  }
}

bool Supervisor::on_exit(Child& child, int status) {
  const std::string cause = child.on_exit(status);
  if (is_private_) throw Failure(cause);
  const int verdict = &child == &raylet() && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  if (verdict == service::drained_status) {
    log_info("the node stops, since it has drained");
    return false;
  }
  if (verdict != service::fenced_status && !child.may_restart(Clock::now())) {
    throw Failure(
        fmt::format("the {} stops, since {} was restarted {} times in {} s and has failed again: {}",
                    joins_ ? "node" : "cluster", child.program(), Child::max_restarts,
                    seconds(Child::restart_window), cause));
  }
  log_warning(fmt::format("restarting a service, since {}", cause));
  // Only the raylet starts processes. While it lives, a stray may be a daemon that a running job still needs.
  const size_t strays = &child == &raylet() ? kill_strays() : 0;
  if (strays > 0) log_info(fmt::format("killed what it left running: {}", counted(strays, "program")));
  child.start();
  return true;
}

size_t Supervisor::kill_strays() {
  std::vector<pid_t> spared = inherited_;
  for (const Child& child : children_) spared.push_back(child.pid());
  return service::kill_descendants(::getpid(), spared);
}

}  // namespace rt::supervisor
