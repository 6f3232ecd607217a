/// Running a job to its end, for `rt submit` and for the commands whose work is a built-in job.
#pragma once

#include <string>
#include <vector>

#include "base/job.hpp"
#include "support/cluster_flags.hpp"
#include "support/job_flags.hpp"
#include "wire/token.hpp"

namespace rt::cli {

using OutputTap = std::function<void(LogStream, std::string_view)>;

struct JobRequest {
  /// A job's library, or a source file that is built first.
  std::string path;
  /// For `rt job list`. The default is the file's name.
  std::string name;
  /// The job's `argv[0]`. The default is `path`.
  std::string program;
  /// The rest of its `argv`.
  std::vector<std::string> arguments;
  /// Whether to fold identical lines from many workers.
  bool fold = true;
  /// Use a private cluster even if another is running.
  bool needs_own_cluster = false;
  JobFlags flags;
  /// Sees all that is printed of the job's output.
  OutputTap tap;
};

/// Runs the job on the cluster of RT_ADDRESS or RT_HOME, or else on a private one shaped by `flags`.
/// The driver runs on the home's own node, or else on the head's.
/// It prints the job's output, and returns the status to exit with.
int run_job(const JobRequest& request, const ClusterFlags& flags);

/// Likewise, on the head at `address`. Throws wire::LinkLost if that goes away.
int run_job_at(const std::string& address, const wire::Token& token, const JobRequest& request);

}  // namespace rt::cli
