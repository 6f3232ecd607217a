#include "learners/common/model_bytes.hpp"
#include "learners/common/rows.hpp"
#include "learners/family.hpp"
#include "messages.hpp"

#include <table/cell_text.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn {
namespace {

using namespace learners;

struct Entry {
  std::string_view name;
  /// AutoGluon's key for it and its kin.
  std::string_view key;
  const Family* family;
  std::string_view defaults;
  Suits suits = Suits::all;

  bool is_for(Problem problem) const { return fits(suits, problem); }
};

constexpr std::array catalogue{
    Entry{"KNeighborsUnif", "KNN", &neighbours_family, "weights=uniform"},
    Entry{"KNeighborsDist", "KNN", &neighbours_family, "weights=distance"},
    Entry{"LightGBMXT", "GBM", &lightgbm_family, "extra_trees=true"},
    Entry{"LightGBM", "GBM", &lightgbm_family, ""},
    Entry{"RandomForestGini", "RF", &forest_family, "", Suits::classes},
    Entry{"RandomForestEntr", "RF", &forest_family, "criterion=entropy", Suits::classes},
    Entry{"RandomForestMSE", "RF", &forest_family, "", Suits::regression},
    Entry{"CatBoost", "CAT", &catboost_family, ""},
    Entry{"ExtraTreesGini", "XT", &forest_family, "splitter=random", Suits::classes},
    Entry{"ExtraTreesEntr", "XT", &forest_family, "splitter=random criterion=entropy", Suits::classes},
    Entry{"ExtraTreesMSE", "XT", &forest_family, "splitter=random", Suits::regression},
    Entry{"NeuralNetFastAI", "FASTAI", &fastai_family, ""},
    Entry{"XGBoost", "XGB", &xgboost_family, ""},
    Entry{"NeuralNetTorch", "NN_TORCH", &torch_family, ""},
    Entry{"LightGBMLarge", "GBM", &lightgbm_family,
          "learning_rate=0.03 num_leaves=128 feature_fraction=0.9 min_data_in_leaf=3"},
};

/// Says what is wrong with `name`, and lists the models for `problem`, or all.
Error no_such_model(std::string_view name, std::optional<Problem> problem) {
  std::string names;
  bool exists = false;
  for (const Entry& entry : catalogue) {
    if (!problem || entry.is_for(*problem)) {
      names += cat({names.empty() ? "" : ", ", entry.name});
    } else {
      exists = exists || table::internal::same_letters(entry.name, name);
    }
  }
  if (exists)
    return Error{cat({name, " is not for a ", to_string(*problem), " problem; choose from ", names})};
  return Error{cat({"there is no model ", in_quotes(name), "; choose from ", names})};
}

const Entry& entry_of(const BuiltIn& model, std::optional<Problem> problem = {}) {
  const auto* const found = std::ranges::find(catalogue, model.model, &Entry::name);
  if (found == catalogue.end() || (problem && !found->is_for(*problem)))
    throw no_such_model(model.model, problem);
  return *found;
}

Settings settings_of(const BuiltIn& model, Problem problem) {
  const Entry& entry = entry_of(model, problem);
  return {entry.name, entry.family->parameters, entry.defaults, model.parameters, problem};
}

const Family& begin_fit(const BuiltIn& model, const FitRequest& request) {
  check_request(request);
  const Family& family = *entry_of(model).family;
  if (request.gpus > 0 && !family.can_use_gpu) {
    request.notify(cat({model.model, " cannot use the GPU it was granted, so it trains on CPUs"}));
  }
  return family;
}

}  // namespace

std::vector<std::byte> BuiltIn::fit(const FitRequest& request) const {
  return begin_fit(*this, request).fit(settings_of(*this, request.data.problem()), request);
}

std::vector<double> BuiltIn::predict(const PredictRequest& request) const {
  std::vector<double> values = entry_of(*this).family->predict(request);
  // Damage can leave numbers that are each finite, but whose sum is not.
  ModelReader::require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
  return values;
}

std::optional<std::string> BuiltIn::missing() const {
  const Family& family = *entry_of(*this).family;
  return family.missing != nullptr ? family.missing() : std::nullopt;
}

void BuiltIn::check(Problem problem) const { settings_of(*this, problem); }

Estimate BuiltIn::estimate(DatasetView data, std::size_t train_rows) const {
  const Shape shape{.rows = static_cast<double>(std::max<std::size_t>(train_rows, 1)),
                    .features = static_cast<double>(data.features()),
                    .outputs = static_cast<double>(raw_outputs(data)),
                    .data = data};
  const Family& family = *entry_of(*this).family;
  Estimate estimate = family.estimate(settings_of(*this, data.problem()), shape);
  estimate.can_use_gpu = family.can_use_gpu;
  return estimate;
}

bool BuiltIn::fits_whole() const { return entry_of(*this).family->fit_whole != nullptr; }

WholeFit BuiltIn::fit_whole(const FitRequest& request) const {
  if (!fits_whole()) throw Error(cat({model, " cannot predict its own training rows; fit it fold by fold"}));
  return begin_fit(*this, request).fit_whole(settings_of(*this, request.data.problem()), request);
}

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  names.reserve(catalogue.size());
  for (const Entry& entry : catalogue) names.emplace_back(entry.name);
  return names;
}

std::vector<BuiltIn> default_models(Problem problem) {
  std::vector<BuiltIn> models;
  for (const Entry& entry : catalogue) {
    if (entry.is_for(problem)) models.push_back({std::string(entry.name)});
  }
  return models;
}

std::vector<BuiltIn> find_models(std::string_view name, Problem problem) {
  std::vector<BuiltIn> models;
  for (const Entry& entry : catalogue) {
    const bool is_meant =
        table::internal::same_letters(entry.name, name) || table::internal::same_letters(entry.key, name);
    if (is_meant && entry.is_for(problem)) models.push_back({std::string(entry.name)});
  }
  if (models.empty()) throw no_such_model(name, problem);
  return models;
}

}  // namespace rt::learn
