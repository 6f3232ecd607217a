#include "service/launch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "service/report.hpp"

namespace rt::service {
namespace {

/// An inherited descriptor of the expected type, kept from the service's own children.
Fd adopt(int descriptor, mode_t type) {
  struct stat info {};
  if (::fstat(descriptor, &info) != 0 || (info.st_mode & S_IFMT) != type) return {};
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return Fd(descriptor);
}

Fd watch_stop_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGTERM);
  ::sigaddset(&signals, SIGINT);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return Fd::checked(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals");
}

}  // namespace

Launch::Launch(Settings settings) : settings_(std::move(settings)), home_(settings_.home) {}

Fd Launch::take_listener() {
  if (!listener_) throw Failure("this service was given no socket to listen on");
  return std::move(listener_);
}

void Launch::report_ready(std::string_view news) {
  // A supervisor that died before the parent-death signal was set shows here, as a pipe with no reader.
  if (report_ && !service::report_ready(report_, news)) ::kill(::getpid(), SIGTERM);
}

void Launch::fail(std::string_view message) {
  log_warning(message);
  report_failure(report_, message);
  ::_exit(1);
}

int run_service(int argc, char** argv, const std::function<void(Launch&)>& body) {
  std::optional<Launch> launch;
  Fd report = adopt(report_descriptor, S_IFIFO);
  try {
    Fd listener = adopt(listener_descriptor, S_IFSOCK);
    launch.emplace(from_arguments({argv + 1, argv + argc}));
    launch->report_ = std::move(report);
    launch->listener_ = std::move(listener);
    launch->stop_ = watch_stop_signals();
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    body(*launch);
    return launch->exit_status_;
  } catch (const std::exception& error) {
    log_warning(error.what());
    report_failure(launch ? launch->report_ : report, error.what());
    return 1;
  }
}

}  // namespace rt::service
