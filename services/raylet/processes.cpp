#include "processes.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/failure.hpp"
#include "machine/memory.hpp"
#include "service/process.hpp"

namespace rt::raylet {
namespace {

/// Should the kernel have to kill for memory, it then takes a worker and spares the services.
void offer_to_oom_killer(pid_t pid) {
  const std::string path = "/proc/" + std::to_string(pid) + "/oom_score_adj";
  if (const Fd score(::open(path.c_str(), O_WRONLY | O_CLOEXEC)); score) write_all(score.get(), "1000");
}

}  // namespace

Processes::Processes(std::string program, SharedDescriptors shared, LogPump& pump)
    : program_(std::move(program)), shared_(shared), pump_(pump) {}

void Processes::start(const ProcessPtr& process) {
  Pipe out;
  Pipe err;
  const Fd channel = std::move(process->memory);
  process->pid = service::spawn({.argv = {program_},
                                 .descriptors = {{out.write.get(), STDOUT_FILENO},
                                                 {err.write.get(), STDERR_FILENO},
                                                 {channel.get(), ipc::channel_fd},
                                                 {shared_.board, ipc::board_fd},
                                                 {shared_.arena, ipc::arena_fd},
                                                 {shared_.doorbell, ipc::doorbell_fd}},
                                 .group = service::SpawnOptions::Group::own});
  unreaped_[process->pid] = process.get();
  offer_to_oom_killer(process->pid);
  try {
    pump_.add(process, std::move(out.read), std::move(err.read));
  } catch (const Failure&) {
    signal(*process, SIGKILL);
    reap(*process);
    throw;
  }
}

void Processes::signal(const Process& process, int signal) {
  const auto found = unreaped_.find(process.pid);
  if (found != unreaped_.end() && found->second == &process) ::kill(process.pid, signal);
}

int Processes::reap(const Process& process) {
  // Before the wait, while the pid still keeps the group's number from being used again.
  ::kill(-process.pid, SIGKILL);
  unreaped_.erase(process.pid);
  return service::wait_for_child(process.pid);
}

void Processes::kill_strays() {
  std::vector<pid_t> workers;
  workers.reserve(unreaped_.size());
  for (const auto& [pid, process] : unreaped_) workers.push_back(pid);
  service::kill_descendants(::getpid(), workers);
  // A worker that has exited hides the strays behind it, until the call that follows its own reaping.
  for (siginfo_t child{}; ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0; child = {}) {
    if (child.si_pid == 0 || unreaped_.contains(child.si_pid)) return;
    service::wait_for_child(child.si_pid);
  }
}

std::vector<node::WorkerMemory> Processes::memory_use() const {
  std::map<pid_t, uint64_t> by_group = machine::private_bytes_by_group();
  std::vector<node::WorkerMemory> usage;
  for (const auto& [pid, process] : unreaped_) {
    if (const WorkerId worker = process->worker; worker != WorkerId{})
      usage.push_back({worker, by_group[pid]});
  }
  return usage;
}

void Processes::kill_all() {
  service::kill_descendants(::getpid());
  unreaped_.clear();
  while (::waitpid(-1, nullptr, WNOHANG) > 0) {
  }
}

}  // namespace rt::raylet
