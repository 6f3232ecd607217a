#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <memory>
#include <rt/learn/fold_cache.hpp>

#include "base/text.hpp"
#include "commands.hpp"
#include "support/built_in_job.hpp"
#include "support/csv_flags.hpp"
#include "support/model_flags.hpp"
#include "support/output.hpp"
#include "support/table_settings.hpp"

namespace rt::cli {
namespace {

constexpr uint64_t max_folds = 10'000;
constexpr uint64_t max_repeats = 1000;
constexpr uint64_t max_trials = 10'000;

struct TrainOptions {
  /// For the job, as NAME=VALUE; of those with one name, the last counts.
  std::vector<std::string> settings;
  std::string out = "rt-model";
  std::vector<std::string> files;
  std::vector<std::string> tests;
  std::optional<std::string> label;
  std::vector<std::string> drop;
  table::CsvOptions csv;
  ModelFlags models;
  JobFlags job;
  ClusterFlags cluster;
};

void add_settings(Command command, const std::shared_ptr<TrainOptions>& options) {
  using Text = const std::string&;
  const auto add = [&](Text flag, Text setting, Text value_name, Text help,
                       const std::function<void(Text, Text)>& check) {
    command.option(flag, value_name, help, [options, flag, setting, check](Text text) {
      if (check) check(text, flag);
      options->settings.push_back(setting + "=" + text);
    });
  };
  const auto count = [](uint64_t least, uint64_t most) {
    return [=](Text text, Text flag) { read_count(text, flag, least, most); };
  };
  const auto amount = [](Text text, Text flag) { to_amount(read_number(text, flag), flag); };
  command.lists("--test", "FILE", "Labelled rows to score the model on; or their parts", options->tests);
  command.option("-o,--out", "DIR", "Where to save the model; or s3://BUCKET/PATH (default: rt-model)",
                 [options](Text path) { options->out = path; });
  add("--preset", "preset", "NAME", "fast: 3 models at 4 folds; default: all at 8; best: and stacking",
      [](Text text, Text) {
        if (text != "fast" && text != "default" && text != "best")
          throw Failure(fmt::format("there is no preset `{}`; choose fast, default or best", text));
      });
  command.option("--time-limit", "SECONDS", "For the whole command", [options](Text text) {
    options->settings.push_back(fmt::format("time-limit={}", read_time_limit(text)));
  });
  add("--weight", "weight", "COLUMN", "How much each row counts", nullptr);
  add("--group", "group", "COLUMN", "Rows with one value here stay in one fold", nullptr);
  add("--threshold", "threshold", "P",
      "The probability above which the second of two classes wins (default: tuned)",
      [](Text text, Text flag) {
        if (const double share = read_number(text, flag); share < 0 || share > 1)
          throw Failure(fmt::format("{} is `{}`, but must be from 0 to 1", flag, text));
      });
  add("--report", "report", "FILE", "Write an HTML report; it implies --importance", nullptr);
  add("--folds", "folds", "N", "How many folds (default: 8)", count(2, max_folds));
  add("--repeats", "repeats", "N", "How often to shuffle and split the rows (default: 1)",
      count(1, max_repeats));
  add("--tune", "tune", "N", "Try N settings of each model, and add the best as a further model",
      count(2, max_trials));
  add("--seed", "seed", "N", "For the split and the learner (default: 0)", count(0, UINT32_MAX));
  add("--problem", "problem", "KIND", "binary, multiclass or regression (default: from the label)",
      [](Text text, Text) { as_flag([&] { return learn::parse_problem(text); }); });
  add("--metric", "metric", "NAME", "What to score by (default: accuracy, or rmse for regression)",
      [](Text text, Text) { as_flag([&] { return learn::parse_metric(text); }); });
  add("--cpus-per-fold", "cpus", "N",
      "Default: the fold's share of the cluster's CPUs, from 1 up to one node", amount);
  add("--gpus-per-fold", "gpus", "N", "A fraction of a device, or whole devices (default: 0)",
      [amount](Text text, Text flag) {
        amount(text, flag);
        if (const double gpus = read_number(text, flag); gpus > 1 && gpus != std::floor(gpus))
          throw Failure(
              fmt::format("{} is `{}`, but must be a fraction of one device or a whole number", flag, text));
      });
  add("--overhead-cpus", "overhead-cpus", "N", "Of a fold's CPUs, those left unused (default: 0; 2 from 8)",
      amount);
}

void add_switches(Command command, const std::shared_ptr<TrainOptions>& options) {
  const auto add = [&](const std::string& name, const std::string& help) {
    command.flag("--" + name, help, [options, name] { options->settings.push_back(name); });
  };
  add("stack", "Add models that learn from the others' predictions, if that helps on held-out rows");
  add("refit", "Replace each model's folds by one model of all rows, which predicts sooner");
  add("keep-all", "Store the models that get no weight too");
  add("importance", "Measure how much each column matters");
  add("json", "Print JSON");
}

double seconds_since_epoch() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// A job that is killed has no last word of its own.
void mention_finished_folds(const std::string& out) {
  const std::string folder = learn::FoldCache::folder_for(out);
  std::error_code ignored;
  if (::rmdir(folder.c_str()) == 0 || !std::filesystem::is_directory(folder, ignored)) return;
  print_to_stderr("note: the finished folds are in " + folder + "; the same command resumes from them\n");
}

int train(const TrainOptions& options) {
  const double start = seconds_since_epoch();
  if (!options.label) throw UsageError("say which column to predict, with --label COLUMN");
  std::vector<std::string> settings = options.models.settings();
  settings.insert(settings.end(), options.settings.begin(), options.settings.end());
  std::optional<service::ScratchFolder> copies;
  if (const int status =
          add_table_settings({{"file", options.files}, {"test", options.tests}}, copies, settings))
    return status;
  settings.push_back("label=" + *options.label);
  for (const std::string& column : options.drop) settings.push_back("drop=" + column);
  settings.push_back("out=" + lasting_path(options.out));
  add_csv_settings(options.csv, settings);
  add_terminal_settings(settings);
  settings.push_back(fmt::format("spent={:.3f}", seconds_since_epoch() - start));
  settings.push_back(fmt::format("submitted={:.3f}", seconds_since_epoch()));
  const int status = run_job(built_in_job("train", settings, options.job), options.cluster);
  constexpr int by_signal = 128;
  if (status > by_signal) mention_finished_folds(options.out);
  return status;
}

}  // namespace

void add_train(Command rt) {
  const auto options = std::make_shared<TrainOptions>();
  Command command = rt.subcommand("train", "Train an ensemble of bagged models on a table",
                                  "rt train train.csv --label income --test test.csv --out model");
  command
      .arguments("FILE", "The training table, as CSV; or its parts; or - for standard input", options->files)
      .option("--label", "COLUMN", "The column to predict; with no header, one of c1 to cN",
              [options](const std::string& name) { options->label = name; })
      .repeated("--drop", "COLUMN", "A column to leave out", options->drop);
  add_settings(command, options);
  add_model_flags(command, options->models);
  add_switches(command, options);
  add_csv_flags(command, options->csv);
  add_job_flags(command, options->job);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return train(*options); });
}

}  // namespace rt::cli
