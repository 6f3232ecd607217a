#include "child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "service/install.hpp"
#include "service/process.hpp"

namespace rt::supervisor {
namespace {

constexpr off_t rotate_log_from_bytes = 16 * limits::mib;
constexpr off_t max_quoted_bytes = 400;

}  // namespace

Fd open_service_log(const service::Home& home, std::string_view name) {
  const std::string path = home.service_log(name);
  struct stat info {};
  if (::stat(path.c_str(), &info) == 0 && info.st_size >= rotate_log_from_bytes) {
    ::rename(path.c_str(), (path + ".1").c_str());
  }
  return Fd::checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
                     "cannot write " + path);
}

Child::Child(std::string name, service::Settings settings, Fd listener)
    : name_(std::move(name)),
      settings_(std::move(settings)),
      home_(settings_.home),
      listener_(std::move(listener)) {}

void Child::start() {
  const Fd nothing = Fd::checked(::open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null");
  const Fd log = open_service_log(home_, name_);
  Pipe report;
  // A group of its own keeps a terminal's Ctrl-C from it, so that the services stop in order.
  service::SpawnOptions options{.argv = service::to_arguments(settings_),
                                .directory = "/",
                                .descriptors = {{nothing.get(), STDIN_FILENO},
                                                {log.get(), STDOUT_FILENO},
                                                {log.get(), STDERR_FILENO},
                                                {report.write.get(), service::report_descriptor}},
                                .group = service::SpawnOptions::Group::own};
  options.argv.insert(options.argv.begin(), service::Install::of_this_program().service(name_));
  if (listener_) options.descriptors.push_back({listener_.get(), service::listener_descriptor});
  log_start_ = ::lseek(log.get(), 0, SEEK_END);
  pid_ = service::spawn(options);
  report_ = std::move(report.read);
  if (cores_) confine(*cores_);
  settings_.is_restart = true;
  // By a restart the token is in the home, and the user may have removed their copy.
  settings_.token_file.clear();
}

void Child::confine(const cpu_set_t& cores) {
  cores_ = cores;
  std::error_code gone;
  std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", pid_), gone);
  for (; thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
    ::sched_setaffinity(std::stoi(thread->path().filename()), sizeof cores, &cores);
  }
}

std::string Child::expect_ready(Instant deadline) {
  const service::Report report = service::read_report(std::exchange(report_, {}), deadline);
  switch (report.kind) {
    case service::Report::Kind::ready: return report.message;
    case service::Report::Kind::failed: throw Failure(report.message);
    case service::Report::Kind::silent: throw Failure(on_exit(service::wait_for_child(pid_)));
    case service::Report::Kind::late: break;
  }
  throw Failure(fmt::format("{} was not ready after {}{}", program(), format_duration(service::start_timeout),
                            last_words()));
}

std::optional<std::string> Child::take_report() {
  service::Report report = service::read_report(std::exchange(report_, {}), Clock::now());
  if (report.kind != service::Report::Kind::ready) return std::nullopt;
  return std::move(report.message);
}

std::string Child::on_exit(int status) {
  pid_ = 0;
  return fmt::format("{} {}{}", program(), service::describe_exit(status), last_words());
}

/// A private cluster's logs go with it, so the line that explains a death is quoted.
std::string Child::last_words() const {
  const Fd log(::open(home_.service_log(name_).c_str(), O_RDONLY | O_CLOEXEC));
  const off_t start = std::max(log_start_, ::lseek(log.get(), 0, SEEK_END) - max_quoted_bytes);
  std::string tail(max_quoted_bytes, '\0');
  tail.resize(std::max<ssize_t>(0, ::pread(log.get(), tail.data(), tail.size(), start)));
  const std::string_view lines = trim(tail);
  const std::string_view last = lines.substr(lines.rfind('\n') + 1);
  if (last.empty() || last.find("] [info] ") != std::string_view::npos) return "";
  return fmt::format("\n  its log ends with: {}", last);
}

void Child::ask_to_stop() const {
  if (pid_ == 0) return;
  ::kill(pid_, SIGTERM);
  ::kill(pid_, SIGCONT);
}

void Child::finish(Instant deadline) {
  if (pid_ == 0) return;
  if (!service::wait_readable(service::open_process(pid_).get(), deadline)) {
    log_warning(program() + " did not stop when it was asked to, and is killed");
    ::kill(pid_, SIGKILL);
  }
  service::wait_for_child(std::exchange(pid_, 0));
}

}  // namespace rt::supervisor
