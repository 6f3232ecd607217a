#pragma once

#include <sched.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "service/launch.hpp"
#include "service/report.hpp"
#include "service/restart_budget.hpp"

namespace rt::supervisor {

/// Opens a service's log for appending. One that has grown large is first moved to NAME.log.1.
Fd open_service_log(const service::Home& home, std::string_view name);

/// One service, through all its restarts. Its socket stays open meanwhile, so its clients only wait.
class Child {
 public:
  static constexpr size_t max_restarts = 10;
  static constexpr Duration restart_window = 1min;

  Child(std::string name, service::Settings settings, Fd listener);

  /// Such as "rt-raylet".
  std::string program() const { return "rt-" + name_; }
  /// 0 unless it is running.
  pid_t pid() const { return pid_; }
  /// Readable once it has reported, or died; -1 once `expect_ready` has read that.
  int report_fd() const { return report_.get(); }

  void start();
  /// Throws a Failure, with the cause, unless the service says that it is ready.
  /// Returns its news.
  std::string expect_ready(Instant deadline);
  /// For a restart, whose failure shows as an exit. Gives its news if it is ready.
  std::optional<std::string> take_report();
  /// Notes that it was reaped, and says what happened to it.
  std::string on_exit(int status);
  bool may_restart(Instant now) { return budget_.spend(now); }
  /// Keeps it to these cores, now and after each restart.
  void confine(const cpu_set_t& cores);
  void ask_to_stop() const;
  /// Reaps it, after killing it if it is still there at `deadline`.
  void finish(Instant deadline);

 private:
  std::string last_words() const;

  std::string name_;
  service::Settings settings_;
  service::Home home_;
  Fd listener_;
  Fd report_;
  pid_t pid_ = 0;
  std::optional<cpu_set_t> cores_;
  /// Where the present run began in the log.
  off_t log_start_ = 0;
  service::RestartBudget budget_{max_restarts, restart_window};
};

}  // namespace rt::supervisor
