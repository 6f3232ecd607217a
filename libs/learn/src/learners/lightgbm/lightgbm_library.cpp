#include "learners/lightgbm/lightgbm_library.hpp"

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

}  // namespace rt::learn::learners
