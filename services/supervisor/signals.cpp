#include "signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <vector>

namespace rt::supervisor {
namespace {

Fd watch(const std::vector<int>& numbers) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (int number : numbers) ::sigaddset(&signals, number);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Fd::checked(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals");
}

bool under_nohup() {
  struct sigaction action {};
  return ::sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

Signals::Signals()
    : stop(under_nohup() ? watch({SIGTERM, SIGINT}) : watch({SIGTERM, SIGINT, SIGHUP})),
      child_exit(watch({SIGCHLD})) {
  std::signal(SIGPIPE, SIG_IGN);
  // If it was inherited as ignored, the kernel would reap the services unseen.
  std::signal(SIGCHLD, SIG_DFL);
}

void Signals::clear_child_exit() const {
  signalfd_siginfo info{};
  while (::read(child_exit.get(), &info, sizeof info) > 0) {
  }
}

}  // namespace rt::supervisor
