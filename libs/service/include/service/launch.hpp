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
///   A raylet that is fenced exits with `fenced_status`, and comes back as a new incarnation at no cost to
///   the budget. One that has drained exits with `drained_status`, and its whole node stops.
#pragma once

#include <functional>
#include <optional>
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
inline constexpr int fenced_status = 75;
inline constexpr int drained_status = 76;

/// What the user chooses for a node.
struct NodeSettings {
  machine::NodeFlags flags;
  /// How long a request that no node could meet waits before it fails.
  Duration unschedulable_grace = 10s;
  /// How much unfinished work one process may have submitted before it is made to wait.
  uint64_t submit_budget_bytes = 64 * limits::mib;
  /// Empty for the host's name.
  std::string name;
  /// 0 leaves the choice to the node.
  uint32_t max_blocked_workers = 0;
  bool may_spill = true;
  /// An absolute path. Empty for the home's scratch folder.
  std::string spill_folder;
  /// Unset for a quarter of the store.
  std::optional<uint64_t> lineage_bytes;
  /// The share of the host's memory in use at which a worker is killed. At 1 none ever is.
  double memory_threshold = 0.95;
};

/// What the user chooses for the dashboard, beside its address.
struct DashboardSettings {
  /// Absolute paths of PEM files. Empty for plain HTTP.
  std::string certificate_file;
  std::string key_file;
  /// Further names by which browsers know its host. The first goes in its URL.
  std::vector<std::string> names;
};

/// What every service is told.
struct Settings {
  std::string home;
  /// The control store's HOST:PORT. A head's supervisor reads it as what to bind, with port 0 for any and the
  /// host `::` for all, and tells its services what to dial.
  std::string address;
  /// What the dashboard's port is bound to. A private cluster has none.
  std::string dashboard_address;
  /// The cluster serves one command and is then removed, so nothing needs to be durable.
  bool is_private = false;
  NodeSettings node;
  /// What the raylet's port is bound to.
  std::string raylet_address = "127.0.0.1:0";
  /// This node joins the head at `address`, and runs only a raylet.
  bool joins = false;
  /// For a node that joins: a token to use, and to keep in the home. Empty for the one that is there.
  std::string token_file;
  /// The service has been ready before. A raylet then waits for its head, and does not give up.
  bool is_restart = false;
  /// Further jobs wait in the queue. 0 for no limit.
  uint32_t max_running_jobs = 0;
  DashboardSettings dashboard;
  /// As a private cluster does, the node ends when its supervisor's standard input closes, and removes its
  /// home.
  bool is_tied = false;
  /// On a head that has an autoscaler, what `launch::AutoscalerSettings` writes.
  std::string autoscaler;

  bool is_temporary() const { return is_private || is_tied; }
};

std::vector<std::string> to_arguments(const Settings& settings);
/// Throws a Failure on an argument that `to_arguments` would not write.
Settings from_arguments(const std::vector<std::string>& arguments);

/// Where a browser on the head's host finds the dashboard, with no slash at the end. Empty if there is none.
std::string dashboard_url(const Settings& settings);

/// Where this node's spilled objects go. No other node uses the folder, so it may be removed whole.
std::string spill_folder(const Settings& settings);

/// A running service's side of the contract above.
class Launch {
 public:
  explicit Launch(Settings settings);

  const Settings& settings() const { return settings_; }
  const Home& home() const { return home_; }
  /// The listening socket. Throws a Failure if this service was given none.
  Fd take_listener();
  /// Call it once the service can do its work. A raylet can when the control store has registered it, and
  /// gives its node's number as `news`.
  void report_ready(std::string_view news = "");
  /// What the process exits with once `body` has returned.
  void set_exit_status(int status) { exit_status_ = status; }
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
  int exit_status_ = 0;
};

/// The whole of a service's `main`. It blocks SIGTERM and SIGINT, so call it before any thread starts.
/// An exception from `body` is logged, is reported if the service was not yet ready, and gives status 1.
int run_service(int argc, char** argv, const std::function<void(Launch&)>& body);

}  // namespace rt::service
