#include "service/process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/failure.hpp"

namespace rt::service {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Each descriptor goes by way of a high number, since one's new number may be another's old one.
void arrange_descriptors(posix_spawn_file_actions_t& actions,
                         const std::vector<SpawnOptions::Passed>& passed) {
  int last_kept = STDERR_FILENO;
  int parked = STDERR_FILENO + 1;
  for (const auto [from, as] : passed) {
    last_kept = std::max(last_kept, as);
    parked = std::max({parked, from + 1, as + 1});
  }
  for (size_t i = 0; i < passed.size(); ++i)
    ::posix_spawn_file_actions_adddup2(&actions, passed[i].from, parked + i);
  for (int fd = STDERR_FILENO + 1; fd < last_kept; ++fd) ::posix_spawn_file_actions_addclose(&actions, fd);
  for (size_t i = 0; i < passed.size(); ++i)
    ::posix_spawn_file_actions_adddup2(&actions, parked + i, passed[i].as);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, last_kept + 1);
}

void reset_signals_and_group(posix_spawnattr_t& attributes, SpawnOptions::Group group) {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  int flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  if (group == SpawnOptions::Group::own) flags |= POSIX_SPAWN_SETPGROUP;
  if (group == SpawnOptions::Group::own_session) flags |= POSIX_SPAWN_SETSID;
  ::posix_spawnattr_setflags(&attributes, static_cast<short>(flags));
}

}  // namespace

pid_t spawn(const SpawnOptions& options) {
  const std::vector<char*> argv = c_strings(options.argv);
  const std::vector<char*> environment =
      options.environment ? c_strings(*options.environment) : c_strings({});
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  arrange_descriptors(actions, options.descriptors);
  if (!options.directory.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  reset_signals_and_group(attributes, options.group);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, options.argv.at(0).c_str(), &actions, &attributes, argv.data(),
                                   options.environment ? environment.data() : environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error == 0) return pid;
  errno = error;
  fail_with_errno("cannot run " + options.argv[0]);
}

void allow_many_files() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

std::vector<std::string> current_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::vector<std::string> environment_with(std::map<std::string, std::string> changes,
                                          const std::map<std::string, std::string>& defaults) {
  for (const std::string& entry : current_environment()) {
    const size_t equals = entry.find('=');
    if (equals != std::string::npos) changes.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  changes.insert(defaults.begin(), defaults.end());
  std::vector<std::string> entries;
  entries.reserve(changes.size());
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

int wait_for_child(pid_t pid) {
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) fail_with_errno(fmt::format("cannot wait for process {}", pid));
  }
  return status;
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  const char* name = ::sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("was killed by signal {}", signal);
  return fmt::format("was killed by SIG{} ({})", name, ::sigdescr_np(signal));
}

Fd open_process(pid_t pid) {
  Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!process && errno == ENOSYS) throw Failure("rt needs pidfd_open, which came with Linux 5.3");
  return process;
}

bool signal_process(const Fd& process, int signal) {
  return ::syscall(SYS_pidfd_send_signal, process.get(), signal, nullptr, 0) == 0;
}

bool wait_readable(int fd, Instant deadline) {
  while (true) {
    pollfd wanted{.fd = fd, .events = POLLIN};
    const int ready = ::poll(&wanted, 1, milliseconds_until(deadline));
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) fail_with_errno("cannot wait for a descriptor");
    if (Clock::now() >= deadline) return false;
  }
}

}  // namespace rt::service
