#pragma once

#include <map>
#include <string>

#include "log_pump.hpp"
#include "node/node.hpp"
#include "process.hpp"

namespace rt::raylet {

/// What every worker inherits beside its own channel.
struct SharedDescriptors {
  int board = -1;
  int arena = -1;
  int doorbell = -1;
};

/// Starts, signals and reaps workers. One permanent thread must make all the calls: the parent-death signal
/// comes when the spawning thread ends, and a pid is safe to signal only until it is reaped.
class Processes {
 public:
  Processes(std::string program, SharedDescriptors shared, LogPump& pump);

  /// Throws a Failure.
  void start(const ProcessPtr& process);
  void signal(const Process& process, int signal);
  /// For a process that has exited. It kills the rest of its group, and returns its `waitpid` status.
  int reap(const Process& process);
  /// Kills what dead workers left behind outside their groups. The raylet, as a subreaper, has inherited it.
  void kill_strays();
  void kill_all();
  /// What each worker and the rest of its group use. Blank ones are left out.
  std::vector<node::WorkerMemory> memory_use() const;

 private:
  std::string program_;
  SharedDescriptors shared_;
  LogPump& pump_;
  std::map<pid_t, const Process*> unreaped_;
};

}  // namespace rt::raylet
