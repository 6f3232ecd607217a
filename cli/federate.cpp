#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "federate/flute_file.hpp"
#include "jobs/packed.hpp"
#include "support/built_in_job.hpp"
#include "support/csv_flags.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

using Text = const std::string&;
using jobs::FederateRequest;

struct FederateOptions {
  std::string file;
  std::string data;
  std::string test;
  std::string out = "rt-federated";
  /// What the flags change, once the file is read.
  std::vector<std::function<void(FederateRequest&)>> changes;
  table::CsvOptions csv;
  bool as_json = false;
  JobFlags job;
  ClusterFlags cluster;
};

int federate(const FederateOptions& options) {
  const bool is_here = !remote_head();
  auto [request, unused] = read_flute_file(options.file, options.data, is_here);
  for (const auto& change : options.changes) change(request);
  request.sources.csv = options.csv;
  request.sources.split.seed = request.settings.seed;
  if (!options.test.empty()) request.sources.test = options.test;
  if (is_here && !options.test.empty() && ::access(options.test.c_str(), R_OK) != 0)
    fail_with_errno("cannot read --test " + options.test);
  if (request.sources.split.alpha && !request.sources.split.column.empty())
    throw UsageError("give --dirichlet or --split-by, and not both");
  request.settings.check();
  if (!unused.empty())
    print_to_stderr(
        fmt::format("note: these settings of {} are not used:\n  {}\n", options.file, join(unused, "\n  ")));
  std::vector<std::string> settings{"out=" + lasting_path(options.out), "request=" + jobs::pack(request)};
  if (options.as_json) settings.emplace_back("json");
  add_terminal_settings(settings);
  return run_job(built_in_job("federate", settings, options.job), options.cluster);
}

void add_changes(Command command, const std::shared_ptr<FederateOptions>& options) {
  // `read` checks the text at once, and `set` takes what it gives.
  const auto add = [&](Text flag, Text value_name, Text help, const auto& read, const auto& set) {
    command.option(flag, value_name, help, [=](Text text) {
      options->changes.emplace_back(
          [=, value = read(text, flag)](FederateRequest& request) { set(request, value); });
    });
  };
  const auto count = [](uint64_t least) {
    return [=](Text text, Text flag) { return static_cast<int>(read_count(text, flag, least, INT32_MAX)); };
  };
  const auto word = [](Text text, Text) { return text; };
  const auto share = [](Text text, Text flag) {
    if (read_number(text, flag) > 0.9)
      throw Failure(fmt::format("{} is `{}`, but must be from 0 to 0.9", flag, text));
    return read_number(text, flag);
  };
  const auto number = [](Text text, Text flag) { return read_number(text, flag); };
  add("--clients", "N", "How many clients to split IDX or CSV data among (default: 1000)", count(1),
      [](auto& request, int value) { request.sources.split.clients = value; });
  add("--dirichlet", "ALPHA", "Give them unequal shares of each class; lower is less equal", number,
      [](auto& request, double value) { request.sources.split.alpha = value; });
  add("--split-by", "COLUMN", "A CSV file's column whose values are the clients", word,
      [](auto& request, Text value) { request.sources.split.column = value; });
  add("--label", "COLUMN", "A CSV file's column to predict (default: the last)", word,
      [](auto& request, Text value) { request.sources.label = value; });
  add("--holdout", "SHARE", "What to test on if there is no test data (default: 0.1)", share,
      [](auto& request, double value) { request.sources.holdout = value; });
  add("--rounds", "N", "In place of the file's max_iteration", count(1),
      [](auto& request, int value) { request.settings.rounds = value; });
  add(
      "--seed", "N", "For the split, the first weights and every draw (default: 0)",
      [](Text text, Text flag) { return read_count(text, flag, 0, UINT32_MAX); },
      [](auto& request, uint64_t value) { request.settings.seed = value; });
  add("--workers", "N", "At most so many (default: one a free CPU, up to a round's clients)", count(1),
      [](auto& request, int value) { request.workers = value; });
  add("--cpus-per-worker", "N", "Default: 1", number,
      [](auto& request, double value) { request.cpus_per_worker = value; });
  add("--gpus-per-worker", "N", "A share of one (default: an even share of the cluster's)", number,
      [](auto& request, double value) { request.gpus_per_worker = value; });
  command.flag("--resume", "Go on from the checkpoint in --out, whatever the file says", [options] {
    options->changes.emplace_back([](FederateRequest& request) { request.resume = true; });
  });
}

}  // namespace

void add_federate(Command rt) {
  const auto options = std::make_shared<FederateOptions>();
  Command command =
      rt.subcommand("federate", "Simulate federated learning, as a FLUTE configuration file describes it",
                    "rt federate config.yaml --data /usr/share/datasets/fashion-mnist --clients 1000");
  command.argument("FILE", "The configuration, as YAML", [options](Text path) { options->file = path; })
      .option("--data", "PATH", "The training data, or a folder with that and the test data", options->data)
      .option("--test", "PATH", "The test data", options->test)
      .option("-o,--out", "DIR",
              "Where to save the model, the metrics and the checkpoint (default: rt-federated)", options->out)
      .flag("--json", "Print JSON", options->as_json);
  add_changes(command, options);
  add_csv_flags(command, options->csv);
  add_job_flags(command, options->job);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return federate(*options); });
}

}  // namespace rt::cli
