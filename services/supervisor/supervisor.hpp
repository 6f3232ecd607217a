#pragma once

#include <poll.h>

#include <vector>

#include "child.hpp"
#include "service/cluster_file.hpp"
#include "signals.hpp"

namespace rt::supervisor {

/// A node's services, from the binding of their ports until the last process below them has gone.
class Supervisor {
 public:
  /// Binds the ports and starts nothing. The cluster also ends once `lifeline`, unless it is -1, is readable.
  Supervisor(service::Settings settings, const Signals& signals, int lifeline);
  /// Stops the services, and kills whatever else is left below this process.
  ~Supervisor();

  const service::ClusterInfo& info() const { return info_; }
  /// Starts all services at once, and returns when each is ready. Throws the first one's Failure.
  void start();
  /// Returns when asked to stop, or when the node has drained. Throws a Failure when a service cannot be kept
  /// alive.
  void run();

 private:
  Child& raylet() { return children_[joins_ ? 0 : 1]; }
  /// False when asked to stop.
  bool wait(std::vector<pollfd>& watched, Instant deadline) const;
  void note_node(const std::string& news);
  /// False if the node is to stop.
  bool on_exit(Child& child, int status);
  void share_system_cores();
  size_t kill_strays();

  const Signals& signals_;
  int lifeline_;
  service::Home home_;
  bool is_private_;
  bool joins_;
  bool started_ = false;
  service::ClusterInfo info_;
  /// On a head the control store is first, and the raylet second. Elsewhere there is only the raylet.
  std::vector<Child> children_;
  /// Children of the shell that became this process. They are not the cluster's.
  std::vector<pid_t> inherited_;
};

}  // namespace rt::supervisor
