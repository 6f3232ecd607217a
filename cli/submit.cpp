#include <memory>

#include "commands.hpp"
#include "support/compiler.hpp"
#include "support/run_job.hpp"

namespace rt::cli {
namespace {

struct SubmitOptions {
  JobRequest job;
  bool no_fold = false;
  ClusterFlags cluster;
};

std::string advice_on(const std::string& word) {
  const bool is_compiler_flag = word.starts_with("-std=") || word == "-pthread" ||
                                (word.size() > 1 && word[0] == '-' &&
                                 std::string_view("DILOUWfglm").find(word[1]) != std::string_view::npos);
  if (!is_compiler_flag && !is_source_file(word)) return "";
  return "give compiler flags and further sources to `rt build`, and submit the library that it makes";
}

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
      .advise(advice_on)
      .trailing("[-- ARGS...]", options->job.arguments);
  add_job_flags(command, options->job.flags);
  add_cluster_flags(command, options->cluster);
  command.run([options] {
    options->job.fold = !options->no_fold;
    return run_job(options->job, options->cluster);
  });
}

}  // namespace rt::cli
