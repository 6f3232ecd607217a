#include <algorithm>
#include <rt/tuning/models.hpp>
#include <rt/tuning/tuning.hpp>

#include "base/time.hpp"
#include "searchers.hpp"

namespace rt::tuning {
namespace {

/// A trial trains this many of the folds, whose held-out rows are enough to rank trials.
constexpr size_t tried_folds = 2;

struct Tunable {
  Parameter parameter;
  /// What the model has when it is not set.
  Value usual;
};

std::vector<Tunable> tunables_of(const std::string& model) {
  const bool is_large = model == "LightGBMLarge";
  if (model.starts_with("LightGBM")) {
    return {{log_real("learning_rate", 0.01, 0.2), is_large ? 0.03 : 0.05},
            {log_integer("num_leaves", 8, 256), is_large ? 128 : 31},
            {log_integer("min_data_in_leaf", 2, 100), is_large ? 3 : 20},
            {real("feature_fraction", 0.4, 1), is_large ? 0.9 : 1.0}};
  }
  if (model == "XGBoost") {
    return {{log_real("learning_rate", 0.02, 0.3), 0.1},
            {integer("max_depth", 3, 10), 6},
            {log_real("min_child_weight", 0.1, 20), 1.0},
            {real("colsample_bytree", 0.4, 1), 1.0},
            {real("subsample", 0.6, 1), 1.0}};
  }
  if (model == "CatBoost")
    return {{log_real("learning_rate", 0.02, 0.2), 0.05},
            {integer("depth", 4, 8), 6},
            {log_real("l2_leaf_reg", 1, 10), 3.0}};
  if (model == "NeuralNetTorch") {
    return {{log_real("learning_rate", 2e-4, 2e-2), 2e-3},
            {integer("num_layers", 2, 5), 4},
            {choice("hidden_size", {64, 128, 256}), 128},
            {real("dropout_prob", 0, 0.4), 0.1}};
  }
  if (model == "NeuralNetFastAI")
    return {{log_real("lr", 1e-3, 5e-2), 1e-2},
            {choice("layers", {"200,100", "100,50", "400,200", "200,100,50"}), "200,100"},
            {real("ps", 0, 0.4), 0.1}};
  if (model.starts_with("KNeighbors")) return {{log_integer("n_neighbors", 3, 100), 5}};
  return {{log_integer("min_samples_leaf", 1, 40), 1}, {real("max_features", 0.1, 1), 0.3}};
}

learn::BuiltIn with_config(learn::BuiltIn model, const Config& config) {
  for (const auto& [name, value] : config.values) model.parameters[name] = to_string(value);
  return model;
}

/// Counts of right answers move in jumps, and an ensemble is made of probabilities.
learn::Metric judged_by(learn::Metric metric) {
  return metric <= learn::Metric::mcc ? learn::Metric::log_loss : metric;
}

struct Order {
  learn::BuiltIn model;
  std::vector<learn::Fold> folds;
  learn::Metric metric;
  double gpus = 0;
};

void try_model(const Config& config, Reporter& reporter, const Order& order,
               std::span<const std::byte> blob) {
  const learn::DatasetView data(blob);
  // The first stands for the model as it is, whose forests, for one, have no single share of features.
  const learn::BuiltIn model = reporter.trial() == 1 ? order.model : with_config(order.model, config);
  const learn::Goal goal{judged_by(order.metric), data.labels(), data.weights()};
  double sum = 0;
  for (const learn::Fold& fold : order.folds) {
    const learn::FoldResult result =
        learn::fit_fold(model, data, fold, {context().threads, order.gpus, order.metric});
    sum += goal.score(fold.held_out, result.predictions);
  }
  reporter.report(
      {{std::string(to_string(judged_by(order.metric))), sum / static_cast<double>(order.folds.size())}});
}

/// All that a study's scores depend on.
std::string digest_of(const learn::Dataset& data, const Order& order, const learn::FoldOptions& split) {
  std::string text = learn::FoldCache::digest(data.blob) + " " + std::to_string(split.folds) + " " +
                     std::to_string(split.seed) + " " + std::string(to_string(order.metric));
  for (const auto& [name, value] : order.model.parameters)
    text.append(" ").append(name).append("=").append(value);
  return learn::FoldCache::digest(std::as_bytes(std::span(text)));
}

}  // namespace

Space space_for(const learn::BuiltIn& model) {
  Space space;
  for (const Tunable& each : tunables_of(model.model)) {
    if (!model.parameters.contains(each.parameter.name)) space.push_back(each.parameter);
  }
  return space;
}

std::vector<learn::BuiltIn> tune_models(const learn::Dataset& data, const std::vector<learn::BuiltIn>& models,
                                        const ModelOptions& options) {
  const Instant start = Clock::now();
  learn::check_metric(options.metric, data.schema.problem);
  for (const learn::BuiltIn& model : models) model.check(data.schema.problem);
  std::vector<learn::Fold> folds = learn::make_folds(data.view(), options.split);
  folds.resize(std::min(folds.size(), tried_folds));
  const Ref<std::vector<std::byte>> blob = rt::put(data.blob);
  const learn::Metric judge = judged_by(options.metric);
  std::vector<learn::BuiltIn> tuned;
  for (size_t i = 0; i < models.size(); ++i) {
    const learn::BuiltIn& model = models[i];
    const Space space = space_for(model);
    const double share = (options.time_limit.value_or(HUGE_VAL) - seconds(Clock::now() - start)) /
                         static_cast<double>(models.size() - i);
    if (space.empty() || model.missing() || share <= 0) continue;
    Config usual;
    for (const Tunable& each : tunables_of(model.model)) {
      if (!model.parameters.contains(each.parameter.name)) usual.values[each.parameter.name] = each.usual;
    }
    Resources resources = options.resources;
    if (!model.estimate(data.view(), data.view().rows()).can_use_gpu) resources.gpus.reset();
    const Order order{model, folds, options.metric, resources.gpus.value_or(0)};
    const Options study{.metric = std::string(to_string(judge)),
                        .mode = learn::higher_is_better(judge) ? Mode::max : Mode::min,
                        .trials = options.trials,
                        .time_limit = share,
                        .resources = resources,
                        .seed = options.split.seed,
                        .first = {usual},
                        .out = options.out.empty() ? ""
                                                   : options.out + "/" + model.model + "-" +
                                                         digest_of(data, order, options.split),
                        .name = "tune " + model.model,
                        .on_progress = [](const Progress&) {},
                        .on_notice = options.on_notice};
    try {
      const Result result = run<try_model>(space, study, rt::put(order), blob);
      const std::optional<double> before = result.trials.empty() ? std::nullopt : result.trials[0].score;
      if (!before || result.best.id == 1) {
        options.on_notice("tuning " + (before ? "found nothing better than " + model.model + " as it is"
                                              : "had no result for " + model.model));
        continue;
      }
      options.on_notice("tuning took the " + study.metric + " of " + model.model + " from " +
                        short_text(*before) + " to " + short_text(*result.best.score) + ", with " +
                        to_string(result.best.config));
      tuned.push_back(with_config(model, result.best.config));
      tuned.back().suffix += "_Tuned";
    } catch (const TaskError& error) {
      options.on_notice("cannot tune " + model.model + ": " + error.what());
    }
  }
  return tuned;
}

}  // namespace rt::tuning
