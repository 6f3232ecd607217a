#include "learners/lightgbm/lightgbm_library.hpp"

#include "learners/common/rows.hpp"

namespace rt::learn::learners {
namespace {

LightGbmLibrary load() {
  const LearnerLibrary& file = LightGbmLibrary::file;
  void* const handle = file.open();
  LightGbmLibrary library{};
  file.bind(handle, library.last_error, "LGBM_GetLastError");
  file.bind(handle, library.set_max_threads, "LGBM_SetMaxThreads");
  file.bind(handle, library.dataset_from_matrix, "LGBM_DatasetCreateFromMat");
  file.bind(handle, library.dataset_set_field, "LGBM_DatasetSetField");
  file.bind(handle, library.dataset_free, "LGBM_DatasetFree");
  file.bind(handle, library.booster_create, "LGBM_BoosterCreate");
  file.bind(handle, library.booster_add_validation, "LGBM_BoosterAddValidData");
  file.bind(handle, library.booster_update, "LGBM_BoosterUpdateOneIter");
  file.bind(handle, library.booster_classes, "LGBM_BoosterGetNumClasses");
  file.bind(handle, library.booster_current_predictions, "LGBM_BoosterGetPredict");
  file.bind(handle, library.booster_save, "LGBM_BoosterSaveModelToString");
  file.bind(handle, library.booster_free, "LGBM_BoosterFree");
  file.bind(handle, library.booster_load, "LGBM_BoosterLoadModelFromString");
  file.bind(handle, library.booster_merge, "LGBM_BoosterMerge");
  file.bind(handle, library.booster_predict, "LGBM_BoosterPredictForMat");
  file.bind(handle, library.network_start, "LGBM_NetworkInitWithFunctions");
  return library;
}

}  // namespace

const LightGbmLibrary& LightGbmLibrary::get() {
  static const LightGbmLibrary library = load();
  return library;
}

void LightGbmLibrary::check(int status) const {
  if (status != 0) throw_failure_of(file.title, last_error());
}

LightGbmLibrary::Handle LightGbmLibrary::make_dataset(std::span<const float> values, std::size_t features,
                                                      const std::string& parameters, void* reference) const {
  void* created = nullptr;
  check(dataset_from_matrix(values.data(), float32, values.size() / features, features, row_major,
                            parameters.c_str(), reference, &created));
  return {created, dataset_free};
}

void LightGbmLibrary::set_field(void* dataset, const char* field, std::span<const float> values) const {
  if (!values.empty()) check(dataset_set_field(dataset, field, values.data(), values.size(), float32));
}

void LightGbmLibrary::predict(void* booster, int index, std::size_t rows, DatasetView shape,
                              Predictions& predictions) const {
  const std::size_t outputs = predictions.outputs = shape.outputs();
  predictions.values.resize(rows * outputs);
  if (rows == 0) return;
  std::vector<double> by_class(rows * raw_outputs(shape));
  std::int64_t count = 0;
  check(booster_current_predictions(booster, index, &count, by_class.data()));
  if (shape.problem() == Problem::binary) return expand_binary<double>(by_class, predictions.values);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < outputs; ++k)
      predictions.values[row * outputs + k] = by_class[k * rows + row];
  }
}

std::string LightGbmLibrary::save(void* booster, int rounds, DatasetView shape) const {
  // Writing the trees is slow, so the first buffer is large enough for most models.
  constexpr std::size_t usual_tree_bytes = 5000;
  std::string text;
  auto length = static_cast<std::int64_t>((rounds + 1) * raw_outputs(shape) * usual_tree_bytes);
  while (static_cast<std::size_t>(length) > text.size()) {
    text.resize(length);
    check(booster_save(booster, 0, rounds, 0, length, &length, text.data()));
  }
  text.resize(length - 1);
  return text;
}

}  // namespace rt::learn::learners
