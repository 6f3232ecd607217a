#include "support/interrupt.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

namespace rt::cli {
namespace {

/// `timeout` and some job runners signal a process and then its group. That is one request, not two.
constexpr int64_t same_request_within_ms = 50;

// A signal handler can reach nothing but globals.
volatile sig_atomic_t first_signal = 0;
volatile sig_atomic_t event_fd = -1;
int64_t first_signal_ms = 0;

void on_signal(int signal) {
  const int earlier_error = errno;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (first_signal == 0) {
    first_signal = signal;
    first_signal_ms = now_ms;
    const uint64_t one = 1;
    [[maybe_unused]] const ssize_t written = ::write(event_fd, &one, sizeof one);
  } else if (now_ms - first_signal_ms > same_request_within_ms) {
    ::_exit(128 + signal);
  }
  errno = earlier_error;
}

void handle_with(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  ::sigemptyset(&action.sa_mask);
  ::sigaddset(&action.sa_mask, SIGINT);
  ::sigaddset(&action.sa_mask, SIGTERM);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  ::sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

}  // namespace

Interrupt::Interrupt()
    : event_(Fd::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd")) {
  first_signal = 0;
  event_fd = event_.get();
  handle_with(on_signal);
}

Interrupt::~Interrupt() { handle_with(SIG_DFL); }

bool Interrupt::happened() const { return first_signal != 0; }

int Interrupt::exit_status() const { return 128 + first_signal; }

}  // namespace rt::cli
