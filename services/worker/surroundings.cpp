#include "surroundings.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/text.hpp"
#include "ipc/codec.hpp"

namespace rt::worker {
namespace {

std::string loader_settings() {
  std::string settings;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    const char* value = std::getenv(name);
    settings.append(value != nullptr ? value : "").push_back('\n');
  }
  return settings;
}

void set_environment(const ipc::Assign& assignment) {
  ::clearenv();
  // The assignment lives as long as the process.
  for (const std::string& variable : assignment.environment) ::putenv(const_cast<char*>(variable.c_str()));
  if (assignment.is_driver) return;
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                           "NUMEXPR_NUM_THREADS"}) {
    ::setenv(name, std::to_string(assignment.threads).c_str(), 0);
  }
  ::setenv("CUDA_VISIBLE_DEVICES", join(assignment.gpu_ids, ",").c_str(), 1);
}

void set_affinity(const std::vector<int32_t>& cores) {
  if (cores.empty()) return;
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int32_t core : cores) CPU_SET(core, &mask);
  // It fails only if the cores were taken from the node since, and then any others will do.
  ::sched_setaffinity(0, sizeof mask, &mask);
}

}  // namespace

void bind_to_raylet(const ipc::Channel& channel) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != channel.raylet_pid) ::_exit(1);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "rt-worker");
  // Gloo and XGBoost write to peers that may have died, and that must fail the write and not end the worker.
  // Unlike SIG_IGN, a handler does not pass on to the programs that a job starts.
  std::signal(SIGPIPE, [](int) {});
  // Standard output is a pipe, where a crash would otherwise lose whole blocks of lines.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
}

void enter(const ipc::Assign& assignment, char** argv) {
  const std::string settings_at_start = loader_settings();
  set_environment(assignment);
  if (::chdir(assignment.directory.c_str()) != 0)
    fail_with_errno("cannot enter the folder " + assignment.directory);
  if (loader_settings() != settings_at_start) {
    // The new program reads the assignment again, which takes that it is still whole in the ring.
    if (ipc::to_bytes(assignment).size() > ipc::Ring::capacity - limits::kib) {
      throw Failure(
          "a job with its own LD_LIBRARY_PATH or LD_PRELOAD may have at most 255 KiB of arguments and "
          "environment");
    }
    ::execv(argv[0], argv);
    fail_with_errno("cannot start a worker with the job's LD_LIBRARY_PATH");
  }
  set_affinity(assignment.cores);
}

}  // namespace rt::worker
