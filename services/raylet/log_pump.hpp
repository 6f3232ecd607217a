#pragma once

#include <array>
#include <functional>
#include <list>
#include <mutex>

#include "job_logs.hpp"
#include "process.hpp"

namespace rt::raylet {

/// Moves workers' output into their jobs' logs. It also notices exits, so that an exit is reported only after
/// the last words of that process are in the log.
class LogPump {
 public:
  explicit LogPump(JobLogs& logs);

  /// Any thread may call these three.
  void set_node(NodeId node) { node_ = node; }
  void add(ProcessPtr process, Fd out, Fd err);
  void stop();

  /// Pumps until `stop`.
  void run(const std::function<void(const ProcessPtr&)>& on_exit);

 private:
  struct Tap;
  /// One descriptor that is polled: a pipe, or the process itself.
  struct Source {
    Tap* tap = nullptr;
    Fd fd;
    LogStream stream = LogStream::out;
    /// A line with no end yet, and the function that began it.
    std::string unfinished;
    std::string function;
  };
  struct Tap {
    ProcessPtr process;
    std::array<Source, 2> pipes;
    Source exit;
    std::list<Tap>::iterator place;
  };

  void poll(Source& source, int operation);
  /// False once there is nothing more for now.
  bool pump(Source& pipe);
  void emit(Source& pipe, std::string_view text, bool ends_line);
  void finish(Tap& tap);

  JobLogs& logs_;
  std::atomic<NodeId> node_{};
  Fd epoll_;
  Fd stop_;
  std::mutex mutex_;
  std::list<Tap> taps_;
};

}  // namespace rt::raylet
