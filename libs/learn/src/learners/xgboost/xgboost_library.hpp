#pragma once

#include "learn/learner_library.hpp"

#include <rt/learn/learner.hpp>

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

  /// If not, it tells `notify` so.
  bool can_use_gpu(const std::function<void(std::string)>& notify) const;

  /// Describes `values` to XGBoost, by their address.
  static std::string array_of(std::span<const float> values, std::size_t columns);

  /// `values` come row after row. `types` has "c" for a category and "q" for a number.
  Handle make_matrix(std::span<const float> values, std::span<const char*> types) const;
  /// Does nothing if there are no `values`.
  void set_numbers(void* matrix, const char* field, const std::vector<float>& values,
                   std::size_t columns) const;

  /// For a matrix that the booster was made with, XGBoost keeps the last call's sums and adds only new
  /// rounds.
  void predict(void* booster, void* matrix, std::size_t rows, DatasetView shape,
               Predictions& predictions) const;

  Handle first_rounds(void* booster, int rounds, std::span<const char*> types) const;
  /// Each tree as text, which lasts until this thread's next call.
  std::span<const char* const> dump(void* booster) const;

  const char* (*last_error)();
  int (*build_info)(const char** json);
  int (*configure)(const char* json);
  int (*matrix_from_values)(const float* values, std::uint64_t rows, std::uint64_t columns, float missing,
                            void** matrix);
  int (*matrix_set_numbers)(void* matrix, const char* field, const char* array_json);
  int (*matrix_set_texts)(void* matrix, const char* field, const char** texts, std::uint64_t count);
  int (*matrix_from_batches)(void* source, void* proxy, void* reference, void (*reset)(void*),
                             int (*next)(void*), const char* json, void** matrix);
  int (*proxy_create)(void** proxy);
  int (*proxy_set_values)(void* proxy, const char* array_json);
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
  int (*booster_settings)(void* booster, std::uint64_t* size, const char** json);
  int (*booster_free)(void* booster);
  int (*booster_rounds)(void* booster, int* rounds);
  int (*booster_save)(void* booster, const char* json, std::uint64_t* size, const char** bytes);
  int (*booster_load)(void* booster, const void* bytes, std::uint64_t size);
  int (*set_log)(void (*print)(const char*));
  int (*tracker_create)(const char* json, void** tracker);
  int (*tracker_run)(void* tracker, const char* json);
  int (*tracker_arguments)(void* tracker, const char** json);
  int (*communicator_start)(const char* json);
  int (*allreduce)(void* values, std::size_t count, int type, int operation);
};

}  // namespace rt::learn::learners
