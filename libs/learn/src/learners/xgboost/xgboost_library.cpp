#include "learners/xgboost/xgboost_library.hpp"

#include "learners/common/rows.hpp"
#include "messages.hpp"

#include <rt/learn/booster.hpp>

#include <algorithm>
#include <cmath>
#include <future>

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
  file.bind(handle, library.matrix_from_batches, "XGQuantileDMatrixCreateFromCallback");
  file.bind(handle, library.proxy_create, "XGProxyDMatrixCreate");
  file.bind(handle, library.proxy_set_values, "XGProxyDMatrixSetDataDense");
  file.bind(handle, library.matrix_free, "XGDMatrixFree");
  file.bind(handle, library.booster_create, "XGBoosterCreate");
  file.bind(handle, library.booster_set_parameter, "XGBoosterSetParam");
  file.bind(handle, library.booster_set_texts, "XGBoosterSetStrFeatureInfo");
  file.bind(handle, library.booster_update, "XGBoosterUpdateOneIter");
  file.bind(handle, library.booster_predict, "XGBoosterPredictFromDMatrix");
  file.bind(handle, library.booster_slice, "XGBoosterSlice");
  file.bind(handle, library.booster_dump, "XGBoosterDumpModelEx");
  file.bind(handle, library.booster_settings, "XGBoosterSaveJsonConfig");
  file.bind(handle, library.booster_free, "XGBoosterFree");
  file.bind(handle, library.booster_rounds, "XGBoosterBoostedRounds");
  file.bind(handle, library.booster_save, "XGBoosterSaveModelToBuffer");
  file.bind(handle, library.booster_load, "XGBoosterLoadModelFromBuffer");
  file.bind(handle, library.set_log, "XGBRegisterLogCallback");
  file.bind(handle, library.tracker_create, "XGTrackerCreate");
  file.bind(handle, library.tracker_run, "XGTrackerRun");
  file.bind(handle, library.tracker_arguments, "XGTrackerWorkerArgs");
  file.bind(handle, library.communicator_start, "XGCommunicatorInit");
  file.bind(handle, library.allreduce, "XGCommunicatorAllreduce");
  return library;
}

/// A CUDA build that finds no device goes back to the CPU, and tells only by its settings.
bool finds_device(const XgBoostLibrary& library) {
  library.check(library.configure(R"({"verbosity":0})"));
  void* created = nullptr;
  library.check(library.booster_create(nullptr, 0, &created));
  const XgBoostLibrary::Handle booster(created, library.booster_free);
  library.check(library.booster_set_parameter(created, "num_feature", "1"));
  library.check(library.booster_set_parameter(created, "device", "cuda"));
  std::uint64_t size = 0;
  const char* json = nullptr;
  return library.booster_settings(created, &size, &json) == 0 &&
         std::string_view(json).find(R"("device":"cuda)") != std::string_view::npos;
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
  // That of a link has a line for each step that failed, such as "- [comm.cc:60|12:00:00]: cause", the first
  // last.
  if (const std::size_t step = cause.rfind("\n- ["); step != std::string_view::npos) {
    cause.remove_prefix(std::min(cause.find("]: ", step), cause.size() - 3) + 3);
    throw LinkError(cat({"XGBoost's ranks lost touch: ", cause.substr(0, cause.find('\n'))}));
  }
  if (const std::size_t end = cause.find(": "); cause.starts_with('[') && end != std::string_view::npos) {
    cause.remove_prefix(end + 2);
  }
  throw_failure_of(file.title, cause);
}

bool XgBoostLibrary::can_use_gpu(const std::function<void(std::string)>& notify) const {
  const char* json = nullptr;
  check(build_info(&json));
  const bool has_cuda = std::string_view(json).find("\"USE_CUDA\":true") != std::string_view::npos;
  // On a thread that is no rank, or the question would be a collective call.
  if (has_cuda && std::async(std::launch::async, finds_device, std::cref(*this)).get()) return true;
  notify(cat({"XGBoost cannot use the GPU it was granted, so it trains on CPUs; ",
              has_cuda ? "its CUDA finds no device, so check that the driver is new enough for it"
                       : "ask for no GPU, or set RT_XGBOOST_LIBRARY to a CUDA build"}));
  return false;
}

XgBoostLibrary::Handle XgBoostLibrary::make_matrix(std::span<const float> values,
                                                   std::span<const char*> types) const {
  void* created = nullptr;
  check(matrix_from_values(values.data(), values.size() / types.size(), types.size(), NAN, &created));
  Handle matrix(created, matrix_free);
  check(matrix_set_texts(created, "feature_type", types.data(), types.size()));
  return matrix;
}

void XgBoostLibrary::set_numbers(void* matrix, const char* field, const std::vector<float>& values,
                                 std::size_t columns) const {
  if (!values.empty()) check(matrix_set_numbers(matrix, field, array_of(values, columns).c_str()));
}

std::string XgBoostLibrary::array_of(std::span<const float> values, std::size_t columns) {
  return cat({R"({"version":3,"typestr":"<f4","data":[)",
              std::to_string(reinterpret_cast<std::uintptr_t>(values.data())), R"(,true],"shape":[)",
              std::to_string(values.size() / columns), ",", std::to_string(columns), "]}"});
}

void XgBoostLibrary::predict(void* booster, void* matrix, std::size_t rows, DatasetView shape,
                             Predictions& predictions) const {
  predictions.outputs = shape.outputs();
  predictions.values.resize(rows * predictions.outputs);
  if (rows == 0) return;
  const std::uint64_t* sizes = nullptr;
  std::uint64_t dimensions = 0;
  const float* values = nullptr;
  check(booster_predict(
      booster, matrix,
      R"({"type":0,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false})", &sizes,
      &dimensions, &values));
  if (shape.problem() == Problem::binary) {
    expand_binary(std::span(values, rows), predictions.values);
  } else {
    std::copy_n(values, predictions.values.size(), predictions.values.begin());
  }
}

XgBoostLibrary::Handle XgBoostLibrary::first_rounds(void* booster, int rounds,
                                                    std::span<const char*> types) const {
  void* sliced = nullptr;
  check(booster_slice(booster, 0, rounds, 1, &sliced));
  Handle kept(sliced, booster_free);
  check(booster_set_texts(sliced, "feature_type", types.data(), types.size()));
  return kept;
}

std::span<const char* const> XgBoostLibrary::dump(void* booster) const {
  std::uint64_t count = 0;
  const char** trees = nullptr;
  check(booster_dump(booster, "", 0, "text", &count, &trees));
  return {trees, count};
}

}  // namespace rt::learn::learners
