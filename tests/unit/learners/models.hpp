#pragma once

#include "unit/learn/helpers.hpp"

#include <numeric>

namespace rt::learn::test {

/// Test programs do not lie beside lib/rt.
inline const int others_are_named = setenv("RT_XGBOOST_LIBRARY", RT_BUILD_DIR "/lib/rt/libxgboost.so", 0) +
                                    setenv("RT_TORCH_PLUGIN", RT_BUILD_DIR "/lib/rt/librt_torch.so", 0) +
                                    setenv("RT_CATBOOST_PYTHON", RT_DEPS_DIR "/catboost/bin/python", 0);

inline constexpr Problem problems[] = {Problem::binary, Problem::multiclass, Problem::regression};

/// `model`, small enough to train in a moment.
inline BuiltIn quick(BuiltIn model) {
  const auto is = [&](std::string_view start) { return model.model.starts_with(start); };
  if (is("LightGBM")) model.parameters.insert({{"num_boost_round", "40"}, {"learning_rate", "0.2"}});
  if (is("XGBoost")) model.parameters.insert({{"n_estimators", "30"}, {"learning_rate", "0.3"}});
  if (is("CatBoost")) model.parameters.insert({{"iterations", "40"}, {"learning_rate", "0.3"}});
  if (is("RandomForest") || is("ExtraTrees")) model.parameters.insert({"n_estimators", "30"});
  if (is("NeuralNetTorch"))
    model.parameters.insert({{"num_epochs", "30"}, {"hidden_size", "40"}, {"batch_size", "32"}});
  if (is("NeuralNetFastAI")) model.parameters.insert({{"layers", "40,20"}, {"bs", "32"}});
  return model;
}

/// One quick model of each family.
inline std::vector<BuiltIn> families(Problem problem) {
  std::vector<BuiltIn> models;
  for (const char* key : {"KNN", "GBM", "RF", "XT", "CAT", "XGB", "NN_TORCH", "FASTAI"}) {
    models.push_back(quick(find_models(key, problem)[0]));
  }
  return models;
}

inline std::vector<std::uint32_t> rows_from(std::size_t first, std::size_t end) {
  std::vector<std::uint32_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

/// A dataset whose first three quarters are for training, and the rest for validation.
struct Split {
  explicit Split(std::string_view csv, const DatasetOptions& options = {.label = "y"})
      : data(train_on(csv, options)),
        train(rows_from(0, data.view().rows() * 3 / 4)),
        validation(rows_from(train.size(), data.view().rows())),
        metric(data.schema.problem == Problem::regression ? Metric::rmse : Metric::log_loss) {}

  /// It reports to `progress`.
  FitRequest request() {
    return {.data = data.view(),
            .train_rows = train,
            .validation_rows = validation,
            .metric = metric,
            .on_progress = [this](const FitProgress& latest) { progress = latest; }};
  }

  Predictions predict(const BuiltIn& model, std::span<const std::byte> bytes, int threads = 1) const {
    return {data.view().outputs(), BuiltIn{model.model}.predict({bytes, data.view(), validation, threads})};
  }

  double score_of(const Predictions& predictions, Metric by) const {
    return score(by, data.view().labels().subspan(train.size()), predictions);
  }

  /// R² or accuracy.
  double merit(const Predictions& predictions) const {
    return score_of(predictions, data.schema.problem == Problem::regression ? Metric::r2 : Metric::accuracy);
  }

  Dataset data;
  std::vector<std::uint32_t> train;
  std::vector<std::uint32_t> validation;
  Metric metric;
  FitProgress progress{};
};

/// The label follows from a number, a category of 80, and whether the number is missing. Some categories are
/// missing too.
inline std::string awkward_csv(Problem problem, int rows) {
  std::mt19937 random(5);
  std::string csv = "x,town,side,y\n";
  for (int row = 0; row < rows; ++row) {
    const bool has_x = random() % 8 != 0;
    const double x = static_cast<double>(random() % 1000) / 100 - 5;
    const unsigned town = random() % 80;
    const unsigned side = random() % 3;
    const double value = (has_x ? x : 4) + (town % 2 == 0 ? 0.5 : 0) + (side == 0 ? 0.5 : 0);
    csv += (has_x ? std::to_string(x) : "") + (town == 0 ? "," : ",t" + std::to_string(town));
    csv += side == 0 ? ",," : side == 1 ? ",left," : ",right,";
    if (problem == Problem::regression) csv += std::to_string(value);
    if (problem == Problem::binary) csv += value > 2 ? "yes" : "no";
    if (problem == Problem::multiclass) csv += value > 2 ? "high" : value > -2 ? "mid" : "low";
    csv += '\n';
  }
  return csv;
}

}  // namespace rt::learn::test
