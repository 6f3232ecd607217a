/// The flags of every command that runs a job: what goes with it to other nodes, and its place in the queue.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/command.hpp"

namespace rt::cli {

struct JobFlags {
  /// A folder to ship to every node that works for the job. Empty for none.
  std::string working_dir;
  /// NAME=VALUE, for every node.
  std::vector<std::string> variables;
  int32_t priority = 0;

  /// Throws a UsageError if a variable is malformed.
  void check() const;
};

void add_job_flags(Command command, JobFlags& flags);

}  // namespace rt::cli
