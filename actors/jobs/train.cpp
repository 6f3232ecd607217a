/// The job behind `rt train`.

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <rt/tuning/models.hpp>

#include "built_in.hpp"
#include "progress_display.hpp"
#include "train_output.hpp"
#include "train_tables.hpp"

namespace rt::jobs {
namespace {

namespace fs = std::filesystem;

/// Refuses a fold that no node could hold, sooner than the scheduler would and in the command's own terms.
void check_fold_fits(const Resources& bundle) {
  using Kind = std::optional<double> Resources::*;
  // The scheduler knows best what an autoscaler can bring.
  if (!future_nodes().empty()) return;
  std::vector<Node> candidates = nodes();
  const auto narrow = [&](Kind kind, const std::string& unit, const std::string& flag,
                          const std::string& among) {
    const auto amount = [&](const Node& node) { return (node.total.*kind).value_or(0); };
    const double needed = (bundle.*kind).value_or(0);
    const auto largest = std::ranges::max_element(candidates, {}, amount);
    if (largest != candidates.end() && amount(*largest) < needed) {
      throw std::runtime_error("no node can train a fold: it needs " + number_or(needed, "%g ", "") + unit +
                               (needed == 1 ? "" : "s") + ", and the largest node" + among + " (" +
                               largest->name + ") has " + number_or(amount(*largest), "%g", "") +
                               "\n  lower " + flag + ", or use a node that has more");
    }
    std::erase_if(candidates, [&](const Node& node) { return amount(node) < needed; });
  };
  narrow(&Resources::gpus, "GPU", "--gpus-per-fold", "");
  narrow(&Resources::cpus, "CPU", "--cpus-per-fold", bundle.gpus.value_or(0) > 0 ? " with enough GPUs" : "");
}

std::vector<learn::BuiltIn> models_named(const std::vector<std::string>& names, learn::Problem problem) {
  std::vector<learn::BuiltIn> models;
  for (const std::string& name : names) {
    for (learn::BuiltIn& model : learn::find_models(name, problem)) {
      if (std::ranges::find(models, model) == models.end()) models.push_back(std::move(model));
    }
  }
  return models;
}

/// `setting` is MODEL.NAME=VALUE, where MODEL may be a family.
void set_parameter(const std::string& setting, learn::Problem problem, std::vector<learn::BuiltIn>& models) {
  const size_t dot = setting.find('.');
  const size_t equals = setting.find('=', dot);
  const std::string whose = setting.substr(0, dot);
  bool is_used = false;
  for (const learn::BuiltIn& meant : learn::find_models(whose, problem)) {
    const auto model = std::ranges::find(models, meant.model, &learn::BuiltIn::model);
    if (model == models.end()) continue;
    model->parameters[setting.substr(dot + 1, equals - dot - 1)] = setting.substr(equals + 1);
    is_used = true;
  }
  if (!is_used)
    throw std::runtime_error(whose + " has a parameter but is not being trained; add it to --models");
}

/// Since the command started. A clock on another host may disagree, so only so much is believed of the wait.
double seconds_waited(const Settings& settings) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const double most = settings.number("time-limit").value_or(0) / 4;
  return settings.number("spent").value_or(0) +
         std::clamp(now.count() - settings.number("submitted").value_or(now.count()), 0.0, most);
}

bagging::TrainOptions options_from(const Settings& settings, learn::Problem problem) {
  bagging::TrainOptions options = bagging::preset(settings.text("preset").value_or("default"), problem);
  if (settings.has("model")) options.models = models_named(settings.all("model"), problem);
  for (const std::string& setting : settings.all("parameter"))
    set_parameter(setting, problem, options.models);
  options.folds = static_cast<int>(settings.number("folds").value_or(options.folds));
  options.repeats = static_cast<int>(settings.number("repeats").value_or(options.repeats));
  options.seed = static_cast<uint64_t>(settings.number("seed").value_or(0));
  if (const auto metric = settings.text("metric")) options.metric = learn::parse_metric(*metric);
  options.time_limit = settings.number("time-limit");
  options.stack = options.stack || settings.has("stack");
  options.refit = settings.has("refit");
  options.keep_all = settings.has("keep-all");
  options.importance = settings.has("importance") || settings.has("report");
  options.threshold = settings.number("threshold");
  options.out = settings.text("out").value();
  options.bundle = {.cpus = settings.number("cpus"),
                    .overhead_cpus = settings.number("overhead-cpus"),
                    .gpus = settings.number("gpus")};
  return options;
}

std::runtime_error cannot_report(const std::string& path, int cause) {
  return std::runtime_error("cannot write the report to " + path + ": " + std::strerror(cause));
}

void check_can_report(const std::string& path) {
  if (fs::is_directory(path)) throw cannot_report(path, EISDIR);
  fs::path existing = fs::absolute(path);
  if (fs::exists(existing) && ::access(existing.c_str(), W_OK) == 0) return;
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (::access((existing / ".").c_str(), W_OK) != 0) throw cannot_report(path, errno);
}

void write_report(const std::string& path, const std::string& html) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << html).flush()) throw cannot_report(path, errno);
  std::fprintf(stderr, "wrote the report to %s\n", path.c_str());
}

std::string studies_folder(const bagging::TrainOptions& options) {
  return learn::FoldCache::folder_for(options.out) + "-tuning";
}

void add_tuned_models(const learn::Dataset& data, bagging::TrainOptions& options, int trials) {
  // The rest is for the folds, of which there are now more.
  constexpr double tuning_share = 0.4;
  const auto start = std::chrono::steady_clock::now();
  tuning::ModelOptions how{.trials = trials,
                           .split = {options.folds, 1, options.seed},
                           .metric = options.metric.value_or(learn::default_metric(data.schema.problem)),
                           .resources = options.bundle,
                           .out = studies_folder(options),
                           .on_notice = options.on_notice};
  if (options.time_limit) how.time_limit = (*options.time_limit - options.time_spent) * tuning_share;
  options.on_notice("tuning each model with " + std::to_string(trials) + " trials");
  for (learn::BuiltIn& tuned : tuning::tune_models(data, options.models, how))
    options.models.push_back(std::move(tuned));
  options.time_spent += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bagging::Training train_in_view(const learn::Dataset& data, bagging::TrainOptions options,
                                const Settings& settings) {
  ProgressDisplay display(settings);
  options.on_progress = [&](const bagging::Progress& progress) { display.show(progress); };
  options.on_leaderboard = [&](const std::vector<bagging::Standing>& standings) { display.show(standings); };
  options.on_notice = [&](const std::string& notice) { display.note(notice); };
  if (!settings.has("tune")) return bagging::train(data, options);
  bagging::check(options, data.schema.problem);
  add_tuned_models(data, options, static_cast<int>(settings.number("tune").value()));
  bagging::Training training = bagging::train(data, options);
  std::error_code ignored;
  fs::remove_all(studies_folder(options), ignored);
  return training;
}

void train(const Settings& settings) {
  const auto start =
      std::chrono::steady_clock::now() - std::chrono::duration<double>(seconds_waited(settings));
  const std::optional<std::string> report = settings.text("report");
  learn::check_can_save(settings.text("out").value());
  if (report) check_can_report(*report);
  // A fold gets at least one CPU unless it is told otherwise.
  check_fold_fits({.cpus = settings.number("cpus").value_or(1), .gpus = settings.number("gpus")});
  const learn::Dataset data = read_training_data(settings);
  const std::optional<learn::Dataset> test = read_test_data(settings, data.schema);

  bagging::TrainOptions options = options_from(settings, data.schema.problem);
  options.test = test ? &*test : nullptr;
  options.time_spent = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const bagging::Training training = train_in_view(data, options, settings);
  std::fprintf(stderr, "saved the model in %s\n", options.out.c_str());
  const std::string summary =
      settings.has("json") ? summary_as_json(training, data.view().rows()) : summary_as_text(training);
  std::fputs(summary.c_str(), stdout);
  std::fflush(stdout);
  if (report) write_report(*report, bagging::html_report(training, data, options.test));
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  return rt::jobs::run_built_in(argc, argv, [](const rt::jobs::Settings& settings) {
    rt::jobs::train(settings);
    return 0;
  });
}
