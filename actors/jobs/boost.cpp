/// The job behind `rt boost`.

#include <rt/boosting/boosting.hpp>

#include "boost_output.hpp"
#include "built_in.hpp"
#include "common/causes.hpp"
#include "table_settings.hpp"

namespace rt::jobs {
namespace {

constexpr double refresh_seconds = 0.1;

boosting::TrainOptions boost_options(const Settings& settings) {
  const auto whole = [&](const char* name) -> std::optional<int> {
    return settings.has(name) ? std::optional(static_cast<int>(*settings.number(name))) : std::nullopt;
  };
  boosting::TrainOptions options{.booster = learn::parse_booster(settings.text("booster").value())};
  options.rounds = whole("rounds").value_or(options.rounds);
  for (const std::string& parameter : settings.all("parameter")) {
    const size_t equals = parameter.find('=');
    options.parameters[parameter.substr(0, equals)] = parameter.substr(equals + 1);
  }
  options.early_stopping = whole("early-stopping").value_or(0);
  if (const auto metric = settings.text("metric")) options.metric = learn::parse_metric(*metric);
  options.seed = static_cast<uint64_t>(settings.number("seed").value_or(0));
  options.workers = whole("workers");
  options.cpus_per_worker = settings.number("cpus-per-worker");
  options.gpus_per_worker = settings.number("gpus-per-worker").value_or(0);
  options.checkpoint_rounds = whole("checkpoint-rounds");
  return options;
}

boosting::Matrix load_training_rows(const Settings& settings) {
  boosting::LoadOptions options{.label = settings.text("label").value(),
                                .drop = settings.all("drop"),
                                .weight = settings.text("weight").value_or(""),
                                .csv = csv_options(settings),
                                .for_gpus = settings.number("gpus-per-worker").value_or(0) > 0};
  if (const auto problem = settings.text("problem")) options.problem = learn::parse_problem(*problem);
  boosting::Matrix matrix = rt::get(boosting::load(table_paths(settings, "file"), options));
  tell(matrix.notices);
  std::fprintf(stderr, "%zu rows in %zu part%s, %zu features, %s\n", matrix.rows, matrix.parts.size(),
               matrix.parts.size() == 1 ? "" : "s", matrix.schema.features.size(),
               std::string(to_string(matrix.schema.problem)).c_str());
  return matrix;
}

Ref<boosting::Model> train_in_view(const boosting::Matrix& matrix, const boosting::TrainOptions& options,
                                   const Settings& settings) {
  RoundPrinter printer(options, settings);
  Ref<boosting::Model> model = boosting::train(matrix, options);
  for (bool is_done = false; !is_done;) {
    is_done = !rt::wait({model}, 1, refresh_seconds).ready.empty();
    printer.print(rt::get(options.monitor.take()));
  }
  return model;
}

void boost(const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  const std::string out = settings.text("out").value();
  learn::check_can_save(out);
  boosting::TrainOptions options = boost_options(settings);
  options.monitor = boosting::Monitor::start();
  BoostResult result{load_training_rows(settings)};
  for (const char* name : {"valid", "test"}) {
    if (!settings.has(name)) continue;
    const boosting::Matrix set = rt::get(boosting::load_like(result.matrix, table_paths(settings, name),
                                                             learn::Labels::required, csv_options(settings)));
    tell(set.notices);
    options.evaluations.push_back({name, set});
  }

  const Ref<boosting::Model> model = train_in_view(result.matrix, options, settings);
  result.model = rt::get(model);
  const Ref<double> test_score =
      settings.has("test") ? evaluate(model, options.evaluations.back().matrix) : Ref<double>();
  save(result.model, out);
  std::fprintf(stderr, "saved the model in %s\n", out.c_str());
  if (test_score) result.test_score = rt::get(test_score);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::fputs((settings.has("json") ? boost_as_json(result) : boost_as_text(result)).c_str(), stdout);
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  return rt::jobs::run_built_in(argc, argv, [](const rt::jobs::Settings& settings) {
    try {
      rt::jobs::boost(settings);
      return 0;
    } catch (const rt::TaskError& error) {
      // The task, the node and the backtrace mean nothing to the command's user.
      throw std::runtime_error(rt::common::reason_in(error));
    }
  });
}
