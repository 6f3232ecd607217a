// Not every kernel has /proc/PID/task/TID/children, so the tree is built from each process's parent.
#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "service/process.hpp"

namespace rt::service {
namespace {

/// Only a process that is stuck in the kernel, or that of another user, outlasts this.
constexpr Duration max_time_to_die = 10s;

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  bool alive = false;
  /// With the pid, it names one process for good.
  std::string start_time;
};

std::optional<Process> look_at(pid_t pid) {
  // The fields are counted from the end of the name, which may hold anything.
  constexpr size_t state = 0, parent = 1, threads = 17, start_time = 19;
  const std::string line = try_read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = split(std::string_view(line).substr(name_end + 2), ' ');
  if (fields.size() <= start_time) return std::nullopt;
  // A process whose first thread has ended looks like a zombie while its other threads run.
  const bool alive = (fields[state] != "Z" && fields[state] != "X") || std::atoi(fields[threads].c_str()) > 1;
  return Process{pid, std::atoi(fields[parent].c_str()), alive, fields[start_time]};
}

std::vector<Process> live_below(pid_t ancestor, const std::vector<pid_t>& spared) {
  // Most of a host's processes are kernel threads. They are in no session, which is far quicker to ask.
  const bool in_a_session = ::getsid(ancestor) > 0;
  std::multimap<pid_t, Process> children;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
    const pid_t pid = std::atoi(entry->d_name);
    if (pid <= 0 || pid == ancestor || std::ranges::count(spared, pid) > 0) continue;
    if (in_a_session && ::getsid(pid) == 0) continue;
    if (std::optional<Process> process = look_at(pid)) children.emplace(process->parent, *process);
  }
  std::vector<Process> found;
  for (std::vector<pid_t> parents{ancestor}; !parents.empty();) {
    const auto [first, last] = children.equal_range(parents.back());
    parents.pop_back();
    for (auto child = first; child != last; ++child) {
      parents.push_back(child->second.pid);
      if (child->second.alive) found.push_back(child->second);
    }
  }
  return found;
}

/// Invalid if the pid has passed to another process since the scan.
Fd hold(const Process& process) {
  Fd handle = open_process(process.pid);
  const std::optional<Process> now = look_at(process.pid);
  return now && now->start_time == process.start_time ? std::move(handle) : Fd();
}

}  // namespace

std::vector<pid_t> descendants(pid_t ancestor, const std::vector<pid_t>& spared) {
  std::vector<pid_t> pids;
  for (const Process& process : live_below(ancestor, spared)) pids.push_back(process.pid);
  return pids;
}

size_t kill_descendants(pid_t ancestor, const std::vector<pid_t>& spared) {
  const Instant deadline = Clock::now() + max_time_to_die;
  std::set<pid_t> killed;
  // A scan can miss a process whose parent is reaped meanwhile, so only two empty ones in a row count.
  for (int empty_scans = 0; empty_scans < 2;) {
    const std::vector<Process> victims = live_below(ancestor, spared);
    empty_scans = victims.empty() ? empty_scans + 1 : 0;
    if (!victims.empty() && Clock::now() > deadline) {
      log_warning(fmt::format("process {} does not die when it is killed", victims[0].pid));
      break;
    }
    for (const Process& victim : victims) {
      if (signal_process(hold(victim), SIGKILL)) killed.insert(victim.pid);
    }
    for (const Process& victim : victims) {
      if (const Fd handle = hold(victim)) wait_readable(handle.get(), deadline);
    }
  }
  return killed.size();
}

}  // namespace rt::service
