// rt-supervisor: holds a home's lock, and keeps its services alive. The `rt` command runs it in three ways.
//
// - Detached, it reports on descriptor 3 as a service does, and then logs to a file.
// - With --block as its first argument, it has replaced `rt start`, and prints for itself.
// - For a private cluster or a tied node, it reports likewise, ends when its standard input closes, and
// removes its home.
#include <unistd.h>

#include <cstdio>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "supervisor.hpp"
#include "tenancy.hpp"

namespace rt::supervisor {
namespace {

void supervise(const service::Settings& settings, bool blocks, Fd& report) {
  const Signals signals;
  const service::Home home(settings.home);
  Tenancy tenancy(settings);
  Supervisor supervisor(settings, signals, settings.is_temporary() ? STDIN_FILENO : -1);
  tenancy.furnish();
  if (!blocks && !settings.is_temporary()) ::dup2(open_service_log(home, "supervisor").get(), STDERR_FILENO);

  supervisor.start();
  tenancy.settle();
  service::write_cluster_file(home, supervisor.info());
  // If the command that wanted this cluster has been interrupted, nobody knows that it is there.
  const bool wanted = blocks || service::report_ready(report);
  if (blocks) write_all(STDOUT_FILENO, service::ready_message(home, supervisor.info()));
  if (wanted) supervisor.run();
  // Commands that look now wait for the lock, and do not dial a cluster that is stopping.
  ::unlink(home.cluster_file().c_str());
}

int run(std::vector<std::string> arguments) {
  const bool blocks = !arguments.empty() && arguments.front() == "--block";
  if (blocks) arguments.erase(arguments.begin());
  Fd report;
  service::Settings settings;
  try {
    settings = service::from_arguments(arguments);
    if (!blocks) report = Fd(service::report_descriptor);
    supervise(settings, blocks, report);
    return 0;
  } catch (const std::exception& error) {
    // By now all is cleaned up, so whoever reads the error may start again at once.
    if (service::report_failure(report, error.what())) return 1;
    if (blocks || settings.home.empty()) {
      std::fprintf(stderr, "error: %s\n", error.what());
    } else if (settings.is_temporary()) {
      std::fputs(error.what(), stderr);
    } else {
      log_warning(error.what());
    }
    return 1;
  }
}

}  // namespace
}  // namespace rt::supervisor

int main(int argc, char** argv) { return rt::supervisor::run({argv + 1, argv + argc}); }
