#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <rt/learn/booster.hpp>

#include "base/files.hpp"
#include "base/json.hpp"
#include "commands.hpp"
#include "support/built_in_job.hpp"
#include "support/csv_flags.hpp"
#include "support/table_settings.hpp"

namespace rt::cli {
namespace {

using Text = const std::string&;

struct BoostOptions {
  /// For the job, as NAME=VALUE; of those with one name, the last counts.
  std::vector<std::string> settings;
  std::string out = "rt-model";
  std::vector<std::string> files;
  std::vector<std::string> valid;
  std::vector<std::string> tests;
  std::vector<std::string> drop;
  learn::BoosterKind booster = learn::BoosterKind::xgboost;
  /// Both are NAME=VALUE.
  std::vector<std::string> file_parameters;
  std::vector<std::string> parameters;
  table::CsvOptions csv;
  JobFlags job;
  ClusterFlags cluster;

  bool has(Text name) const {
    return std::ranges::any_of(settings, [&](Text setting) { return setting.starts_with(name + "="); });
  }
};

void add_boost_settings(Command command, const std::shared_ptr<BoostOptions>& options) {
  const auto add = [&](Text name, Text value_name, Text help,
                       const std::function<void(Text, Text)>& check = {}) {
    command.option("--" + name, value_name, help, [options, name, check](Text text) {
      if (check) check(text, "--" + name);
      options->settings.push_back(name + "=" + text);
    });
  };
  const auto count = [](uint64_t least, uint64_t most) {
    return [=](Text text, Text flag) { read_count(text, flag, least, most); };
  };
  const auto amount = [](double least, double most) {
    return [=](Text text, Text flag) {
      if (const double value = read_number(text, flag); value < least || value > most)
        throw Failure(fmt::format("{} is `{}`, but must be from {} to {}", flag, text, least, most));
    };
  };
  constexpr uint64_t max_rounds = 1'000'000;
  add("label", "COLUMN", "The column to predict; with no header, one of c1 to cN");
  add("rounds", "N", "How many rounds to boost (default: 100)", count(1, max_rounds));
  add("early-stopping", "N", "Stop when --valid has not improved for so many rounds", count(1, max_rounds));
  add("problem", "KIND", "binary, multiclass or regression (default: from the label)",
      [](Text text, Text) { as_flag([&] { return learn::parse_problem(text); }); });
  add("metric", "NAME", "What to score by (default: accuracy, or rmse for regression)",
      [](Text text, Text) { as_flag([&] { return learn::parse_metric(text); }); });
  add("weight", "COLUMN", "How much each row counts");
  add("seed", "N", "For the booster (default: 0)", count(0, UINT32_MAX));
  add("workers", "N", "Default: on each node one a part, up to its CPUs or 4", count(1, 512));
  add("cpus-per-worker", "N", "Default: an even share of the cluster's CPUs", amount(0.0001, 10'000));
  add("gpus-per-worker", "N", "One device, or a fraction of one (default: 0)", amount(0, 1));
  add("checkpoint-rounds", "N", "Default: as often as takes a twentieth of the time", count(1, max_rounds));
}

std::vector<std::string> booster_parameters_in(Text path) {
  const std::string text = read_file(path);
  std::vector<std::string> lines;
  try {
    const Json file = Json::parse(text);
    for (const auto& [name, value] : file.members())
      lines.push_back(name + "=" + (value.is<std::string>() ? value.text() : value.dump()));
  } catch (const Failure& failure) {
    throw Failure(fmt::format(R"({} must be JSON such as {{"max_depth": 4}}: {})", path, failure.what()));
  }
  return lines;
}

void add_booster_flags(Command command, const std::shared_ptr<BoostOptions>& options) {
  const auto shorthand = [options](Text name) {
    return [options, name](Text value) { options->parameters.push_back(name + "=" + value); };
  };
  command
      .option(
          "--booster", "NAME", "xgboost or lightgbm (default: xgboost)",
          [options](Text name) { options->booster = as_flag([&] { return learn::parse_booster(name); }); })
      .repeated("--param", "NAME=VALUE", "A parameter of the booster", options->parameters)
      .option("--params", "FILE", R"(Parameters as JSON: {"max_depth": 4})",
              [options](Text path) { options->file_parameters = booster_parameters_in(path); })
      .option("--learning-rate,--eta", "X", "Short for --param learning_rate=X", shorthand("learning_rate"))
      .option("--max-depth", "N", "Short for --param max_depth=N", shorthand("max_depth"))
      .advise([options](Text word) -> std::string {
        std::string name = word.substr(0, word.find('='));
        name.erase(0, name.find_first_not_of('-'));
        std::ranges::replace(name, '-', '_');
        return learn::is_parameter(name) ? fmt::format("pass it as --param {}=VALUE", name) : "";
      });
}

/// Under their main names, so that a flag wins over the file whatever each calls it.
learn::Parameters checked_parameters(const BoostOptions& options) try {
  // As `rt train` has it, a name may start with the booster's.
  const std::string prefix = fmt::format("{}.", to_string(options.booster));
  learn::Parameters all;
  for (const auto* texts : {&options.file_parameters, &options.parameters}) {
    for (std::string text : *texts) {
      if (text.starts_with(prefix)) text.erase(0, prefix.size());
      const size_t equals = text.find('=');
      if (equals == std::string::npos || equals == 0)
        throw UsageError(fmt::format("the parameter `{}` must be written as in max_depth=4", text));
      const learn::Parameters given{{text.substr(0, equals), text.substr(equals + 1)}};
      const learn::Parameters checked = check_parameters(options.booster, given);
      // An objective for classes is left to the job, which knows the problem.
      for (const auto& [name, value] : checked.empty() ? given : checked) all[name] = value;
    }
  }
  return all;
} catch (const learn::Error& error) {
  throw UsageError(error.what());
}

int boost(const BoostOptions& options) {
  if (!options.has("label")) throw UsageError("say which column to predict, with --label COLUMN");
  if (options.has("early-stopping") && options.valid.empty())
    throw UsageError(
        "--early-stopping needs rows to stop by; name them with --valid, since --test decides nothing");
  std::vector<std::string> settings = options.settings;
  settings.push_back("out=" + lasting_path(options.out));
  settings.push_back(fmt::format("booster={}", to_string(options.booster)));
  for (const auto& [name, value] : checked_parameters(options))
    settings.push_back(fmt::format("parameter={}={}", name, value));
  for (Text column : options.drop) settings.push_back("drop=" + column);
  add_csv_settings(options.csv, settings);
  std::optional<service::ScratchFolder> copies;
  const NamedTables tables{{"file", options.files}, {"valid", options.valid}, {"test", options.tests}};
  if (const int status = add_table_settings(tables, copies, settings)) return status;
  add_terminal_settings(settings);
  return run_job(built_in_job("boost", settings, options.job), options.cluster);
}

}  // namespace

void add_boost(Command rt) {
  const auto options = std::make_shared<BoostOptions>();
  Command command = rt.subcommand("boost", "Train XGBoost or LightGBM on a table in parts, with many workers",
                                  "rt boost 'data/*.part' --label income --test test.csv --out model");
  command.arguments("FILE", "The training table's parts, as CSV; or patterns that match them", options->files)
      .lists("--test", "FILE", "Labelled rows to score the model on; or their parts", options->tests)
      .lists("--valid", "FILE", "Labelled rows to stop early by; or their parts", options->valid)
      .repeated("--drop", "COLUMN", "A column to leave out", options->drop)
      .option("-o,--out", "DIR", "Where to save the model; or s3://BUCKET/PATH (default: rt-model)",
              options->out);
  add_boost_settings(command, options);
  add_booster_flags(command, options);
  command.flag("--json", "Print JSON", [options] { options->settings.emplace_back("json"); });
  add_csv_flags(command, options->csv);
  add_job_flags(command, options->job);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return boost(*options); });
}

}  // namespace rt::cli
