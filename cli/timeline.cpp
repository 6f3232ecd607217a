#include <fcntl.h>
#include <fmt/core.h>

#include <memory>

#include "base/files.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

struct TimelineOptions {
  uint32_t job = 0;
  std::string output = "timeline.json";
};

void save(const std::string& path, const std::string& trace) {
  const std::string failure = "cannot write " + path;
  const Fd file = Fd::checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), failure);
  if (!write_all(file.get(), trace)) fail_with_errno(failure);
}

int timeline(const TimelineOptions& options) {
  routes::Response trace = HeadClient().call("GET", fmt::format("trace?job={}", options.job));
  const bool is_piped = options.output == "-";
  is_piped ? print(trace.body) : save(options.output, trace.body);
  print_to_stderr(fmt::format("Wrote {} to {}, for Perfetto to open.\n",
                              counted(std::stod(trace.headers[routes::total_header]), "task"),
                              is_piped ? "standard output" : options.output));
  if (const std::string& dropped = trace.headers[routes::dropped_header]; dropped != "0")
    print_to_stderr(fmt::format("Ended tasks that are no longer kept: {}.\n", dropped));
  if (const std::string& silent = trace.headers[routes::silent_nodes_header]; !silent.empty())
    print_to_stderr(fmt::format("Left out, since they did not answer: {}.\n", silent));
  return 0;
}

}  // namespace

void add_timeline(Command rt) {
  const auto options = std::make_shared<TimelineOptions>();
  rt.subcommand("timeline", "Write a trace of the latest tasks, which Perfetto opens",
                "rt timeline --job 3 -o trace.json")
      .option("--job", "JOB", "Only the tasks of this job",
              [options](const std::string& text) { options->job = read_count(text, "--job", 1, UINT32_MAX); })
      .option("-o,--out,--output", "FILE",
              "Where to write it, or - for standard output (default: timeline.json)", options->output)
      .run([options] { return timeline(*options); });
}

}  // namespace rt::cli
