#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <map>
#include <memory>
#include <rt/learn/metrics.hpp>

#include "base/text.hpp"
#include "commands.hpp"
#include "service/install.hpp"
#include "support/csv_flags.hpp"
#include "support/run_job.hpp"
#include "support/scratch.hpp"
#include "support/spool.hpp"

namespace rt::cli {
namespace {

constexpr uint64_t max_folds = 10'000;

struct TrainOptions {
  /// For the job, as NAME=VALUE; of those with one name, the last counts.
  std::vector<std::string> settings{"out=rt-model"};
  /// The paths of the tables, by the name of their setting.
  std::map<std::string, std::string> tables;
  std::optional<std::string> label;
  std::vector<std::string> drop;
  table::CsvOptions csv;
  bool json = false;
  JobFlags job;
  ClusterFlags cluster;
};

template <class Parse>
void check_name(const std::string& text, Parse parse) {
  try {
    parse(text);
  } catch (const learn::Error& error) {
    throw Failure(error.what());
  }
}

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
  command.option("--test", "FILE", "Labelled rows to score the model on",
                 [options](Text path) { options->tables["test"] = path; });
  add("--out", "out", "DIR", "Where to save the model (default: rt-model)", nullptr);
  add("--models", "models", "LIST", "The models to train; there is LightGBM", [](Text text, Text) {
    for (const std::string& model : split(text, ',')) {
      if (trim(model) != "LightGBM")
        throw Failure(fmt::format("there is no model `{}`; there is LightGBM", model));
    }
  });
  add("--folds", "folds", "N", "How many folds (default: 8)", count(2, max_folds));
  add("--repeats", "repeats", "N", "How often to shuffle and split the rows (default: 1)",
      count(1, max_folds));
  add("--seed", "seed", "N", "For the split and the learner (default: 0)", count(0, UINT32_MAX));
  add("--problem", "problem", "KIND", "binary, multiclass or regression (default: from the label)",
      [](Text text, Text) { check_name(text, learn::parse_problem); });
  add("--metric", "metric", "NAME", "What to score by (default: accuracy, or rmse for regression)",
      [](Text text, Text) { check_name(text, learn::parse_metric); });
  add("--cpus-per-fold", "cpus", "N",
      "Default: the cluster's CPUs divided by the folds, from 1 up to one node", amount);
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

int train(const TrainOptions& options) {
  if (!options.label) throw UsageError("say which column to predict, with --label COLUMN");
  std::vector<std::string> settings = options.settings;
  std::optional<ScratchFolder> copies;
  for (const auto& [name, path] : options.tables) {
    settings.push_back(fmt::format("{}={}", name, path));
    if (!needs_spooling(path)) continue;
    const Interrupt interrupt;
    if (!copies) copies.emplace();
    // A pipe that is named twice can still be read only once.
    const std::string copy = copies->path() + (path == options.tables.at("file") ? "/file" : "/test");
    if (::access(copy.c_str(), F_OK) != 0) spool(path, copy, table::max_file_bytes, interrupt);
    if (interrupt.happened()) return interrupt.exit_status();
    settings.push_back(fmt::format("{}-copy={}", name, copy));
  }
  settings.push_back("label=" + *options.label);
  for (const std::string& column : options.drop) settings.push_back("drop=" + column);
  for (const std::string& column : options.csv.text) settings.push_back("text=" + column);
  for (const std::string& word : options.csv.missing) settings.push_back("missing=" + word);
  if (options.csv.delimiter) settings.push_back(fmt::format("delimiter={}", *options.csv.delimiter));
  if (options.csv.decimal) settings.push_back(fmt::format("decimal={}", *options.csv.decimal));
  if (options.csv.header) settings.emplace_back(*options.csv.header ? "header=yes" : "header=no");
  if (options.json) settings.emplace_back("json");
  if (::isatty(STDERR_FILENO) != 0) settings.emplace_back("terminal");
  const std::string library = service::Install::of_this_program().library_folder() + "/train.so";
  return run_job(
      {.path = library, .name = "train", .program = "rt train", .arguments = settings, .flags = options.job},
      options.cluster);
}

}  // namespace

void add_train(Command rt) {
  const auto options = std::make_shared<TrainOptions>();
  Command command = rt.subcommand("train", "Train a bagged model on a table",
                                  "rt train train.csv --label income --test test.csv --out model");
  command
      .argument("FILE", "The training table, as CSV",
                [options](const std::string& path) { options->tables["file"] = path; })
      .option("--label", "COLUMN", "The column to predict; with no header, one of c1 to cN",
              [options](const std::string& name) { options->label = name; })
      .repeated("--drop", "COLUMN", "A column to leave out", options->drop);
  add_settings(command, options);
  command.flag("--json", "Print JSON", options->json);
  add_csv_flags(command, options->csv);
  add_job_flags(command, options->job);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return train(*options); });
}

}  // namespace rt::cli
