/// All that a raylet does which may block or take long runs in CAF actors, so that the hot thread never
/// waits. This header keeps CAF, which is slow to compile, out of the rest.
#pragma once

#include <functional>
#include <memory>

#include "processes.hpp"
#include "service/mailbox.hpp"

namespace rt::raylet {

/// Called on the hot thread.
class ProcessEvents {
 public:
  virtual void on_started(const Process& process) = 0;
  /// `status` is as `waitpid` gives it.
  virtual void on_exited(const Process& process, int status) = 0;
  virtual void on_not_started(const Process& process, const std::string& reason) = 0;
  /// It was measured after every exit that has been reported, so it never blames memory that is free again.
  virtual void on_memory_pressure(const std::string& situation,
                                  const std::vector<node::WorkerMemory>& usage) = 0;

 protected:
  ~ProcessEvents() = default;
};

/// The worker pool, the log pump and the disk. Calls return at once, and `then` runs later on the hot thread.
class Staff {
 public:
  Staff(service::Mailbox& mailbox, Processes& processes, LogPump& pump, ProcessEvents& events,
        double memory_threshold);
  /// Kills every worker.
  ~Staff();

  void start(ProcessPtr process);
  void signal(ProcessPtr process, int signal);
  void kill_strays(std::function<void()> then);
  /// While it is on, memory is checked about ten times a second.
  void watch_memory(bool is_on);
  /// `then` is given the message of the Failure that `work` threw, or nothing.
  void on_disk(std::function<void()> work, std::function<void(const std::string&)> then);

 private:
  struct Actors;
  std::unique_ptr<Actors> actors_;
};

}  // namespace rt::raylet
