#include "lightgbm_library.hpp"

#include "messages.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

namespace rt::learn::internal {
namespace {

std::string program_folder() {
  std::string path(PATH_MAX, '\0');
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  return length > 0 ? path.substr(0, path.rfind('/', length - 1)) : ".";
}

/// A library that the user names is never swapped for another behind their back.
std::string find_library() {
  if (const char* named = std::getenv("RT_LIGHTGBM_LIBRARY"); named != nullptr && *named != '\0')
    return named;
  const std::string folder = program_folder();
  for (std::string_view place : {"/", "/../lib/rt/"}) {
    std::string path = cat({folder, place, "lib_lightgbm.so"});
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  throw Error(
      cat({"LightGBM is not installed: there is no lib_lightgbm.so in ", folder, " or ", folder,
           "/../lib/rt; run scripts/setup and build again, or set RT_LIGHTGBM_LIBRARY to that file"}));
}

LightGbmLibrary load() {
  LightGbmLibrary library{.path = find_library()};
  const auto unusable = [&] {
    const char* cause = dlerror();
    return Error(cat({"cannot load LightGBM: ", cause != nullptr ? cause : library.path.c_str(),
                      "; set RT_LIGHTGBM_LIBRARY to the lib_lightgbm.so of version 4.2 or later"}));
  };
  // It is never unloaded, because its OpenMP threads outlive every call.
  void* const handle = dlopen(library.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw unusable();
  const auto bind = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr) throw unusable();
  };
  bind(library.last_error, "LGBM_GetLastError");
  bind(library.set_max_threads, "LGBM_SetMaxThreads");
  bind(library.dataset_from_matrix, "LGBM_DatasetCreateFromMat");
  bind(library.dataset_set_field, "LGBM_DatasetSetField");
  bind(library.dataset_free, "LGBM_DatasetFree");
  bind(library.booster_create, "LGBM_BoosterCreate");
  bind(library.booster_load, "LGBM_BoosterLoadModelFromString");
  bind(library.booster_add_validation, "LGBM_BoosterAddValidData");
  bind(library.booster_update, "LGBM_BoosterUpdateOneIter");
  bind(library.booster_classes, "LGBM_BoosterGetNumClasses");
  bind(library.booster_current_predictions, "LGBM_BoosterGetPredict");
  bind(library.booster_save, "LGBM_BoosterSaveModelToString");
  bind(library.booster_predict, "LGBM_BoosterPredictForMat");
  bind(library.booster_free, "LGBM_BoosterFree");
  return library;
}

}  // namespace

const LightGbmLibrary& LightGbmLibrary::get() {
  static const LightGbmLibrary library = load();
  return library;
}

void LightGbmLibrary::check(int status) const {
  if (status == 0) return;
  const std::string_view cause = last_error();
  throw Error(cat({"LightGBM failed: ", cause.substr(0, cause.find_last_not_of(" \n") + 1)}));
}

}  // namespace rt::learn::internal
