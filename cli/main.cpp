#include <fcntl.h>
#include <kj/debug.h>
#include <unistd.h>

#include <csignal>

#include "commands.hpp"

namespace rt::cli {
namespace {

/// In the order of `rt --help`.
void add_commands(Command rt) {
  add_start(rt);
  add_stop(rt);
  add_up(rt);
  add_down(rt);
  add_doctor(rt);
  add_status(rt);
  add_dashboard(rt);
  add_drain(rt);
  add_build(rt);
  add_submit(rt);
  add_run(rt);
  add_job(rt);
  add_list(rt);
  add_timeline(rt);
  add_inspect(rt);
  add_train(rt);
  add_boost(rt);
  add_predict(rt);
  add_tune(rt);
  add_federate(rt);
  add_bench(rt);
  add_completion(rt);
  add_manual(rt);
}

/// Undoes what a parent may have left behind.
void prepare_process() {
  // A socket that took the number of a closed standard stream would be sent the job's output.
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // KJ logs what goes wrong as it closes a dead link, which the command has already put in its own words.
  kj::_::Debug::setLogLevel(kj::LogSeverity::FATAL);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace
}  // namespace rt::cli

int main(int argc, char** argv) {
  rt::cli::prepare_process();
  return rt::cli::Command::main(argc, argv, rt::cli::add_commands);
}
