#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "service/install.hpp"
#include "support/run_job.hpp"

namespace rt::cli {
namespace {

struct BenchOptions {
  std::vector<std::string> settings{"seconds=2"};
  bool json = false;
  ClusterFlags cluster;
};

void check_workload(const std::string& name) {
  const std::vector<std::string> known{
      "start_to_first_result_s", "idle_cpu_percent", "idle_pss_mib",      "processes",
      "task_round_trip_us",      "tasks_per_s",      "chain_tasks_per_s", "actor_round_trip_us",
      "actor_calls_per_s",       "small_puts_per_s", "put_gib_per_s",     "groups_per_s",
      "actor_start_ms"};
  if (std::ranges::find(known, name) != known.end()) return;
  throw Failure(fmt::format("there is no workload `{}`; there are {}", name, join_with_and(known)));
}

int bench(const BenchOptions& options) {
  std::vector<std::string> settings = options.settings;
  if (options.json) settings.emplace_back("json");
  settings.push_back(fmt::format("started={:.9f}", seconds(Clock::now().time_since_epoch())));
  const std::string library = service::Install::of_this_program().library_folder() + "/bench.so";
  return run_job({.path = library,
                  .name = "bench",
                  .program = "rt bench",
                  .arguments = settings,
                  .needs_own_cluster = true},
                 options.cluster);
}

}  // namespace

void add_bench(Command rt) {
  const auto options = std::make_shared<BenchOptions>();
  Command command = rt.subcommand("bench", "Measure rt's overheads, on a private cluster",
                                  "rt bench\nrt bench --only tasks_per_s,task_round_trip_us --seconds 0.5");
  command
      .option("--seconds", "SECONDS", "The length of each timed stretch (default: 2)",
              [options](const std::string& text) {
                const double length = seconds(read_duration(text, "--seconds"));
                if (length < 0.001 || length > 3600)
                  throw Failure("--seconds is `" + text + "`, but must be from 0.001 to 3600");
                options->settings.push_back("seconds=" + std::to_string(length));
              })
      .option("--only", "LIST", "The workloads to run (default: all)",
              [options](const std::string& text) {
                for (const std::string& name : split(text, ',')) {
                  check_workload(name);
                  options->settings.push_back("only=" + name);
                }
              })
      .flag("--json", "Print JSON", options->json);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return bench(*options); });
}

}  // namespace rt::cli
