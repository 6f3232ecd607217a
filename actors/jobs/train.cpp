/// The job behind `rt train`.

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <rt/bagging/bagging.hpp>

#include "progress_display.hpp"
#include "settings.hpp"

namespace rt::jobs {
namespace {

void tell(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) std::fprintf(stderr, "note: %s\n", notice.c_str());
}

table::CsvOptions csv_options(const Settings& settings) {
  table::CsvOptions options{.text = settings.all("text"), .missing = settings.all("missing")};
  if (const auto delimiter = settings.text("delimiter")) options.delimiter = delimiter->at(0);
  if (const auto decimal = settings.text("decimal")) options.decimal = decimal->at(0);
  if (const auto header = settings.text("header")) options.header = *header == "yes";
  return options;
}

/// `name` is the setting that has its path. Of a pipe, the command has made a copy.
table::Table read_table(const std::string& name, const table::CsvOptions& options, const Settings& settings) {
  const std::string path = settings.text(name).value();
  const std::optional<std::string> copy = settings.text(name + "-copy");
  if (copy && ::access(copy->c_str(), F_OK) != 0) {
    throw std::runtime_error(path +
                             " is a pipe, which cannot reach a driver on another host or in a container\n"
                             "  save the table in a folder, and ship that with --working-dir");
  }
  table::Table table = table::read_csv(copy.value_or(path), options, path);
  tell(table.notices);
  return table;
}

learn::Dataset read_training_data(const Settings& settings) {
  const table::Table table = read_table("file", csv_options(settings), settings);
  learn::DatasetOptions options{.label = settings.text("label").value(), .drop = settings.all("drop")};
  if (const auto problem = settings.text("problem")) options.problem = learn::parse_problem(*problem);
  learn::Dataset data = learn::make_dataset(table.view(), options);
  tell(data.notices);
  return data;
}

std::optional<learn::Dataset> read_test_data(const Settings& settings, const learn::Schema& schema) {
  if (!settings.has("test")) return std::nullopt;
  const table::Table table =
      read_table("test", learn::csv_options_for(schema, csv_options(settings)), settings);
  learn::Dataset data = learn::apply_schema(schema, table.view(), learn::Labels::required);
  tell(data.notices);
  return data;
}

std::string format_score(std::optional<double> score, const char* format, const char* absent) {
  if (!score || !std::isfinite(*score)) return absent;
  std::array<char, 400> text{};
  std::snprintf(text.data(), text.size(), format, *score);
  return text.data();
}

void print_leaderboard(const bagging::Result& result, size_t rows, bool as_json) {
  const std::string metric(to_string(result.metric));
  if (as_json) {
    std::printf(
        R"({"rows": %zu, "metric": "%s", "leaderboard": [{"model": "%s", "score_val": %s, "score_test": %s, )"
        R"("fit_seconds": %.3f}]})"
        "\n",
        rows, metric.c_str(), result.model.learner.c_str(),
        format_score(result.score, "%.15g", "null").c_str(),
        format_score(result.test_score, "%.15g", "null").c_str(), result.seconds);
    return;
  }
  std::printf("%-10s  %-17s  %10s  %10s  %11s\n", "MODEL", "METRIC", "SCORE_VAL", "SCORE_TEST",
              "FIT_SECONDS");
  std::printf("%-10s  %-17s  %10s  %10s  %11.1f\n", result.model.learner.c_str(), metric.c_str(),
              format_score(result.score, "%.4f", "-").c_str(),
              format_score(result.test_score, "%.4f", "-").c_str(), result.seconds);
}

/// Refuses a fold that no node could hold, sooner than the scheduler would and in the command's own terms.
void check_fold_fits(const Resources& bundle) {
  using Kind = std::optional<double> Resources::*;
  std::vector<Node> candidates = nodes();
  const auto narrow = [&](Kind kind, const std::string& unit, const std::string& flag,
                          const std::string& among) {
    const auto amount = [&](const Node& node) { return (node.total.*kind).value_or(0); };
    const double needed = (bundle.*kind).value_or(0);
    const auto largest = std::ranges::max_element(candidates, {}, amount);
    if (largest != candidates.end() && amount(*largest) < needed) {
      throw std::runtime_error("no node can train a fold: it needs " + format_score(needed, "%g ", "") +
                               unit + (needed == 1 ? "" : "s") + ", and the largest node" + among + " (" +
                               largest->name + ") has " + format_score(amount(*largest), "%g", "") +
                               "\n  lower " + flag + ", or use a node that has more");
    }
    std::erase_if(candidates, [&](const Node& node) { return amount(node) < needed; });
  };
  narrow(&Resources::gpus, "GPU", "--gpus-per-fold", "");
  narrow(&Resources::cpus, "CPU", "--cpus-per-fold", bundle.gpus.value_or(0) > 0 ? " with enough GPUs" : "");
}

bagging::Result bag(const learn::Dataset& data, const learn::Dataset* test, const Settings& settings) {
  const learn::LightGbm learner;
  ProgressDisplay display(learner.name(), settings.has("terminal"));
  bagging::Options options{.test = test,
                           .bundle = {.cpus = settings.number("cpus"),
                                      .overhead_cpus = settings.number("overhead-cpus"),
                                      .gpus = settings.number("gpus")},
                           .on_progress = [&](const bagging::Progress& progress) { display.show(progress); }};
  options.folds = static_cast<int>(settings.number("folds").value_or(options.folds));
  options.repeats = static_cast<int>(settings.number("repeats").value_or(options.repeats));
  options.seed = static_cast<uint64_t>(settings.number("seed").value_or(0));
  if (const auto metric = settings.text("metric")) options.metric = learn::parse_metric(*metric);
  return bagging::fit(learner, data, options);
}

void train(const Settings& settings) {
  const std::string folder = settings.text("out").value();
  learn::check_can_save(folder);
  // A fold gets at least one CPU unless it is told otherwise.
  check_fold_fits({.cpus = settings.number("cpus").value_or(1), .gpus = settings.number("gpus")});
  const learn::Dataset data = read_training_data(settings);
  const std::optional<learn::Dataset> test = read_test_data(settings, data.schema);
  std::fprintf(stderr, "%zu rows, %zu features, %s\n", data.view().rows(), data.view().features(),
               std::string(to_string(data.schema.problem)).c_str());

  const bagging::Result result = bag(data, test ? &*test : nullptr, settings);
  tell(result.notices);
  learn::save_model(result.model, folder);
  std::fprintf(stderr, "saved the model in %s\n", folder.c_str());
  print_leaderboard(result, data.view().rows(), settings.has("json"));
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  try {
    rt::jobs::train({argc, argv});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
