/// How a service is started, reports that it is ready, and is told to stop.
///
///     int main(int argc, char** argv) {
///       return rt::service::run_service(argc, argv, [](rt::service::Launch& launch) {
///         ...                  // A Failure thrown here is what `rt start` prints.
///         launch.report_ready();
///         ...                  // Serve until launch.stop_fd() is readable, then return.
///       });
///     }
///
/// - Settings come as `--name=value` arguments. The token is read from the home.
/// - Standard input is /dev/null; standard output and error go to the service's file in RT_HOME/logs.
/// - Descriptor 3 is a pipe for one report: ready, or why not. Descriptor 4, for a service that listens, is a
///   socket that is listening already. So all services start at once, and a dial waits for its peer.
/// - SIGTERM asks a service to stop, and also comes when the supervisor dies. SIGKILL follows after
///   `stop_grace`. The raylet stops while the control store is still there, so it can finish its jobs.
/// - A service that exits unasked is restarted, within a budget. Whatever it left running is killed first.
///   A raylet that loses the control store exits, and so comes back as a new incarnation.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/time.hpp"
#include "machine/resources.hpp"
#include "service/home.hpp"

namespace rt::service {

inline constexpr int report_descriptor = 3;
inline constexpr int listener_descriptor = 4;
inline constexpr Duration stop_grace = 5s;

/// What the user chooses for a node.
struct NodeSettings {
  machine::NodeFlags flags;
  /// How long a request that no node could meet waits before it fails.
  Duration unschedulable_grace = 10s;
  /// How much unfinished work one process may have submitted before it is made to wait.
  uint64_t submit_budget_bytes = 64 * limits::mib;
};

/// What every service is told.
struct Settings {
  std::string home;
  /// The control store's HOST:PORT. The supervisor reads the port as the one to bind, with 0 for any.
  std::string address;
  /// Likewise for the dashboard. A private cluster has none.
  std::string dashboard_address;
  /// The cluster serves one command and is then removed, so nothing needs to be durable.
  bool is_private = false;
  NodeSettings node;
};

std::vector<std::string> to_arguments(const Settings& settings);
/// Throws a Failure on an argument that `to_arguments` would not write.
Settings from_arguments(const std::vector<std::string>& arguments);

/// A running service's side of the contract above.
class Launch {
 public:
  explicit Launch(Settings settings);

  const Settings& settings() const { return settings_; }
  const Home& home() const { return home_; }
  /// The listening socket. Throws a Failure if this service was given none.
  Fd take_listener();
  /// Call it once the service can do its work. A raylet can when the control store has registered it.
  void report_ready();
  /// Ends the process as an exception from `body` would, but runs no destructors.
  [[noreturn]] void fail(std::string_view message);
  /// Readable from the moment that the service is asked to stop. See `when_readable` in service/mailbox.hpp.
  int stop_fd() const { return stop_.get(); }

 private:
  friend int run_service(int, char**, const std::function<void(Launch&)>&);

  Settings settings_;
  Home home_;
  Fd report_;
  Fd listener_;
  Fd stop_;
};

/// The whole of a service's `main`. It blocks SIGTERM and SIGINT, so call it before any thread starts.
/// An exception from `body` is logged, is reported if the service was not yet ready, and gives status 1.
int run_service(int argc, char** argv, const std::function<void(Launch&)>& body);

}  // namespace rt::service
