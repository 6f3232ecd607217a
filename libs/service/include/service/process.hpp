/// Starting processes, and making sure that they are gone.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace rt::service {

/// What to start, and with what.
struct SpawnOptions {
  /// A descriptor of the parent, and the number that it gets in the child.
  struct Passed {
    int from = -1;
    int as = -1;
  };
  enum class Group : uint8_t { inherited, own, own_session };

  /// `argv[0]` is looked up in PATH if it has no slash.
  std::vector<std::string> argv;
  /// NAME=VALUE. Unset, the child gets this process's.
  std::optional<std::vector<std::string>> environment;
  /// Empty for this process's.
  std::string directory;
  /// The child has these, and 0, 1 and 2, and no others.
  std::vector<Passed> descriptors;
  Group group = Group::inherited;
};

/// Starts a process with no signal blocked or ignored. Throws a Failure that names the program.
pid_t spawn(const SpawnOptions& options);

/// Raises the soft limit on open files to the hard one.
void allow_many_files();

/// This process's environment, as NAME=VALUE.
std::vector<std::string> current_environment();

/// The same, with `changes` made, and with `defaults` where it has no such variable.
std::vector<std::string> environment_with(std::map<std::string, std::string> changes,
                                          const std::map<std::string, std::string>& defaults = {});

/// Reaps a child, and returns its status as `waitpid` gives it.
int wait_for_child(pid_t pid);

/// Of a `waitpid` status: "exited with status 3", "was killed by SIGSEGV (Segmentation fault)".
std::string describe_exit(int status);

/// A descriptor that names one process even after its pid is used again, and is readable once it has exited.
/// Invalid if there is no such process.
Fd open_process(pid_t pid);
/// False if the process has gone.
bool signal_process(const Fd& process, int signal);

/// False if `fd` is not readable by `deadline`.
bool wait_readable(int fd, Instant deadline);

/// The live processes below `ancestor`, leaving out each of `spared` and all that is below it.
std::vector<pid_t> descendants(pid_t ancestor, const std::vector<pid_t>& spared = {});

/// Kills those processes, and any that they fork meanwhile, and waits until they are dead. It reaps none.
/// Only below a child subreaper does that include those whose parent died first. Returns how many it killed.
size_t kill_descendants(pid_t ancestor, const std::vector<pid_t>& spared = {});

}  // namespace rt::service
