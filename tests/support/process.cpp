#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/process.hpp"

namespace rt::test {
namespace {

constexpr Duration time_between_looks = 5ms;

/// Unlike a pipe it never fills, so a program never waits for the test to read.
Fd capture_file() {
  Fd file = Fd::checked(::memfd_create("output", MFD_CLOEXEC), "cannot make a file for a program's output");
  ::fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string content(const Fd& file) { return read_file(fmt::format("/proc/self/fd/{}", file.get())); }

Words changed_environment(const Environment& changes) {
  Words entries = service::current_environment();
  std::erase_if(entries,
                [&](const std::string& entry) { return changes.contains(entry.substr(0, entry.find('='))); });
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

}  // namespace

bool wait_until(const std::function<bool()>& condition, Duration timeout) {
  const Instant deadline = Clock::now() + timeout;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(time_between_looks);
  }
  return true;
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

bool is_alive(pid_t pid) {
  const Fd process = service::open_process(pid);
  return process && !service::wait_readable(process.get(), Clock::now());
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  return stream << "status " << result.status << "\n--- stdout\n"
                << result.out << "--- stderr\n"
                << result.err;
}

Process::Process(const Words& argv, const RunOptions& options)
    : command_(join(argv, " ")), out_(capture_file()), err_(capture_file()) {
  const Fd nothing = Fd::checked(::open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null");
  pid_ = service::spawn({.argv = argv,
                         .environment = changed_environment(options.environment),
                         .directory = options.directory,
                         .descriptors = {{nothing.get(), STDIN_FILENO},
                                         {options.output >= 0 ? options.output : out_.get(), STDOUT_FILENO},
                                         {err_.get(), STDERR_FILENO}},
                         .group = service::SpawnOptions::Group::own});
}

Process::Process(Process&& other) noexcept
    : command_(std::move(other.command_)),
      out_(std::move(other.out_)),
      err_(std::move(other.err_)),
      pid_(std::exchange(other.pid_, 0)) {}

Process::~Process() {
  if (pid_ == 0) return;
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::signal(int signal) const {
  if (pid_ != 0) ::kill(pid_, signal);
}

std::string Process::out() const { return content(out_); }
std::string Process::err() const { return content(err_); }

bool Process::wait_for_output(std::string_view text, Duration timeout) const {
  const auto appeared = [&] { return contains(out(), text) || contains(err(), text); };
  wait_until([&] { return appeared() || !running(); }, timeout);
  return appeared();
}

Result Process::wait(Duration timeout) {
  RT_ASSERT(pid_ != 0);
  if (!service::wait_readable(service::open_process(pid_).get(), Clock::now() + timeout)) {
    throw Failure(fmt::format("`{}` is still running after {}\n--- stdout\n{}--- stderr\n{}", command_,
                              format_duration(timeout), out(), err()));
  }
  const int status = service::wait_for_child(std::exchange(pid_, 0));
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), out(), err()};
}

}  // namespace rt::test
