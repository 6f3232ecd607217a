#pragma once

#include "learners/common/learner_library.hpp"

#include <cstdint>
#include <memory>

namespace rt::learn::learners {

/// The functions of XGBoost's C interface that rt calls. Each returns 0 unless it fails.
struct XgBoostLibrary {
  /// Owns a matrix or a booster.
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  static constexpr LearnerLibrary file{.title = "XGBoost",
                                       .file = "libxgboost.so",
                                       .variable = "RT_XGBOOST_LIBRARY",
                                       .remedy = "run scripts/setup and build again",
                                       .wanted = "the libxgboost.so of version 2.1 or later"};

  /// The library of this process. Throws `Error` if it cannot be loaded, and tries again at the next call.
  static const XgBoostLibrary& get();

  /// Throws XGBoost's last error unless `status` is 0.
  void check(int status) const;

  bool has_cuda() const;

  const char* (*last_error)();
  int (*build_info)(const char** json);
  int (*configure)(const char* json);
  int (*matrix_from_values)(const float* values, std::uint64_t rows, std::uint64_t columns, float missing,
                            void** matrix);
  int (*matrix_set_numbers)(void* matrix, const char* field, const char* array_json);
  int (*matrix_set_texts)(void* matrix, const char* field, const char** texts, std::uint64_t count);
  int (*matrix_free)(void* matrix);
  int (*booster_create)(void* const* cached_matrices, std::uint64_t count, void** booster);
  int (*booster_set_parameter)(void* booster, const char* name, const char* value);
  int (*booster_set_texts)(void* booster, const char* field, const char** texts, std::uint64_t count);
  int (*booster_update)(void* booster, int round, void* matrix);
  int (*booster_predict)(void* booster, void* matrix, const char* json, const std::uint64_t** shape,
                         std::uint64_t* dimensions, const float** values);
  int (*booster_slice)(void* booster, int first_round, int end_round, int step, void** part);
  int (*booster_dump)(void* booster, const char* feature_map, int with_statistics, const char* format,
                      std::uint64_t* count, const char*** trees);
  int (*booster_free)(void* booster);
};

}  // namespace rt::learn::learners
