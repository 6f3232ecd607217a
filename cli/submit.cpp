#include <memory>

#include "commands.hpp"
#include "support/run_job.hpp"

namespace rt::cli {
namespace {

struct SubmitOptions {
  JobRequest job;
  bool no_fold = false;
  ClusterFlags cluster;
};

}  // namespace

void add_submit(Command rt) {
  const auto options = std::make_shared<SubmitOptions>();
  Command command =
      rt.subcommand("submit", "Run a job and show its output; with no cluster running, on a private one",
                    "rt submit job.cpp.so -- --epochs 3\nrt submit --num-cpus 2 job.cpp");
  command
      .argument("FILE", "A job's library, or a .cpp file to build first",
                [options](const std::string& path) { options->job.path = path; })
      .option("--name", "TEXT", "The job's name (default: the file's)", options->job.name)
      .flag("--no-fold", "Print every line, even if many workers print the same", options->no_fold)
      .trailing(options->job.arguments);
  add_job_flags(command, options->job.flags);
  add_cluster_flags(command, options->cluster);
  command.run([options] {
    options->job.fold = !options->no_fold;
    return run_job(options->job, options->cluster);
  });
}

}  // namespace rt::cli
