/// The flags of `rt run`, which are mostly horovodrun's and torchrun's.
#pragma once

#include "support/cluster_flags.hpp"
#include "support/host_flags.hpp"
#include "support/job_flags.hpp"

namespace rt::cli {

struct RunFlags {
  std::vector<std::string> command;
  HostFlags hosts;
  ClusterFlags cluster;
  JobFlags job;
  /// Each is 0 unless given. `slots` may also be one of the gang's words for a node's CPUs or GPUs.
  int ranks = 0;
  int min_ranks = 0;
  int max_ranks = 0;
  int min_nodes = 0;
  int max_nodes = 0;
  int slots = 0;
  bool is_standalone = false;
  std::string discovery_script;
  Duration elastic_timeout = 10min;
  std::string output_folder;
  bool has_devices = false;
  bool is_module = false;
  bool is_not_python = false;
  /// NAME=VALUE for the job, of the flags that need no more checks.
  std::vector<std::string> settings;

  bool is_elastic() const {
    return min_ranks != 0 || max_ranks != 0 || min_nodes != max_nodes || !discovery_script.empty();
  }
  /// Throws a UsageError if they are at odds.
  void check() const;
};

void add_run_flags(Command command, RunFlags& flags);

}  // namespace rt::cli
