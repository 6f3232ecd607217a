#include "learners/xgboost/xgboost_library.hpp"

namespace rt::learn::learners {
namespace {

XgBoostLibrary load() {
  const LearnerLibrary& file = XgBoostLibrary::file;
  void* const handle = file.open();
  XgBoostLibrary library{};
  file.bind(handle, library.last_error, "XGBGetLastError");
  file.bind(handle, library.build_info, "XGBuildInfo");
  file.bind(handle, library.configure, "XGBSetGlobalConfig");
  file.bind(handle, library.matrix_from_values, "XGDMatrixCreateFromMat");
  file.bind(handle, library.matrix_set_numbers, "XGDMatrixSetInfoFromInterface");
  file.bind(handle, library.matrix_set_texts, "XGDMatrixSetStrFeatureInfo");
  file.bind(handle, library.matrix_free, "XGDMatrixFree");
  file.bind(handle, library.booster_create, "XGBoosterCreate");
  file.bind(handle, library.booster_set_parameter, "XGBoosterSetParam");
  file.bind(handle, library.booster_set_texts, "XGBoosterSetStrFeatureInfo");
  file.bind(handle, library.booster_update, "XGBoosterUpdateOneIter");
  file.bind(handle, library.booster_predict, "XGBoosterPredictFromDMatrix");
  file.bind(handle, library.booster_slice, "XGBoosterSlice");
  file.bind(handle, library.booster_dump, "XGBoosterDumpModelEx");
  file.bind(handle, library.booster_free, "XGBoosterFree");
  return library;
}

}  // namespace

const XgBoostLibrary& XgBoostLibrary::get() {
  static const XgBoostLibrary library = load();
  return library;
}

void XgBoostLibrary::check(int status) const {
  if (status == 0) return;
  // The message starts with "[time] file:line: ".
  std::string_view cause = last_error();
  if (const std::size_t end = cause.find(": "); cause.starts_with('[') && end != std::string_view::npos) {
    cause.remove_prefix(end + 2);
  }
  throw_failure_of(file.title, cause);
}

bool XgBoostLibrary::has_cuda() const {
  const char* json = nullptr;
  check(build_info(&json));
  return std::string_view(json).find("\"USE_CUDA\":true") != std::string_view::npos;
}

}  // namespace rt::learn::learners
