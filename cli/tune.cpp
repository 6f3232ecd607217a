#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "jobs/packed.hpp"
#include "support/built_in_job.hpp"
#include "tune/study_file.hpp"

namespace rt::cli {
namespace {

struct TuneOptions {
  std::string file;
  std::vector<std::string> command;
  std::string out;
  std::optional<int> trials;
  std::optional<double> time_limit;
  std::optional<uint64_t> seed;
  bool as_json = false;
  JobFlags job;
  ClusterFlags cluster;
};

/// The same study finds its folder again, and a changed one gets another.
std::string usual_folder(const std::string& file, const jobs::TuneRequest& request) {
  constexpr size_t digits = 8;
  const std::string meaning =
      jobs::pack(std::tuple(request.space, request.program.command, request.metric, request.mode,
                            request.searcher, request.scheduler, request.time_key, request.max_time,
                            request.grace, request.reduction, request.seed, request.grid_points));
  return fmt::format("rt-studies/{}-{}", std::filesystem::path(file).stem().string(),
                     wire::sha256(meaning).substr(0, digits));
}

int tune(const TuneOptions& options) {
  if (options.command.empty()) throw UsageError("say what each trial runs, after `--`");
  jobs::TuneRequest request = read_study_file(options.file);
  request.program.command = options.command;
  if (options.trials) request.trials = options.trials;
  if (options.time_limit) request.time_limit = options.time_limit;
  if (options.seed) request.seed = *options.seed;
  try {
    tuning::check(request.space, request.options());
  } catch (const InvalidArgument& error) {
    throw Failure(fmt::format("{}: {}", options.file, error.what()));
  }
  std::error_code none;
  if (options.job.working_dir.empty()) request.program.folder = std::filesystem::current_path(none);
  std::vector<std::string> settings{
      "out=" + lasting_path(options.out.empty() ? usual_folder(options.file, request) : options.out),
      "request=" + jobs::pack(request)};
  if (options.as_json) settings.emplace_back("json");
  add_terminal_settings(settings);
  return run_job(built_in_job("tune", settings, options.job), options.cluster);
}

}  // namespace

void add_tune(Command rt) {
  using Text = const std::string&;
  const auto options = std::make_shared<TuneOptions>();
  Command command = rt.subcommand("tune", "Search for the settings with which a program scores best",
                                  "rt tune space.yaml -- python3 train.py");
  command
      .argument("FILE", "The study: its metric, its space and how to search, as YAML or JSON",
                [options](Text path) { options->file = path; })
      .option("-o,--out", "DIR", "Where the study is kept, and resumes from (default: in rt-studies)",
              options->out)
      .option("--trials", "N", "In place of the file's; a higher number extends a study",
              [options](Text text) { options->trials = read_count(text, "--trials", 1, tuning::max_trials); })
      .option("--time-limit", "SECONDS", "In place of the file's",
              [options](Text text) { options->time_limit = read_time_limit(text); })
      .option("--seed", "N", "In place of the file's",
              [options](Text text) { options->seed = read_count(text, "--seed", 0, UINT32_MAX); })
      .flag("--json", "Print JSON", options->as_json)
      .trailing("-- PROGRAM...", options->command);
  add_job_flags(command, options->job);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return tune(*options); });
}

}  // namespace rt::cli
