#pragma once

#include "learn/learner_library.hpp"

#include <rt/learn/learner.hpp>

#include <cstdint>
#include <memory>

namespace rt::learn::learners {

/// The functions of LightGBM's C interface that rt calls. Each returns 0 unless it fails.
struct LightGbmLibrary {
  /// Owns a dataset or a booster.
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  static constexpr LearnerLibrary file{.title = "LightGBM",
                                       .file = "lib_lightgbm.so",
                                       .variable = "RT_LIGHTGBM_LIBRARY",
                                       .remedy = "run scripts/setup and build again",
                                       .wanted = "the lib_lightgbm.so of version 4.2 or later"};
  static constexpr int float32 = 0;
  static constexpr int float64 = 1;
  static constexpr int row_major = 1;

  /// The library of this process. Throws `Error` if it cannot be loaded, and tries again at the next call.
  static const LightGbmLibrary& get();

  /// Throws LightGBM's last error unless `status` is 0.
  void check(int status) const;

  /// `values` come row after row. A dataset with a `reference` takes its bins.
  Handle make_dataset(std::span<const float> values, std::size_t features, const std::string& parameters,
                      void* reference) const;
  /// Does nothing if there are no `values`.
  void set_field(void* dataset, const char* field, std::span<const float> values) const;

  /// Of the booster's dataset at `index`, where 0 is the training rows.
  void predict(void* booster, int index, std::size_t rows, DatasetView shape, Predictions& predictions) const;

  /// The model of the first `rounds` rounds, as text.
  std::string save(void* booster, int rounds, DatasetView shape) const;

  const char* (*last_error)();
  int (*set_max_threads)(int threads);
  int (*dataset_from_matrix)(const void* values, int type, std::int32_t rows, std::int32_t columns,
                             int layout, const char* parameters, void* reference, void** dataset);
  int (*dataset_set_field)(void* dataset, const char* field, const void* values, int count, int type);
  int (*dataset_free)(void* dataset);
  int (*booster_create)(void* dataset, const char* parameters, void** booster);
  int (*booster_add_validation)(void* booster, void* dataset);
  int (*booster_update)(void* booster, int* finished);
  int (*booster_classes)(void* booster, int* classes);
  int (*booster_current_predictions)(void* booster, int dataset_index, std::int64_t* count, double* out);
  int (*booster_save)(void* booster, int first_round, int rounds, int importance_type, std::int64_t capacity,
                      std::int64_t* length, char* out);
  int (*booster_free)(void* booster);
  int (*booster_load)(const char* text, int* rounds, void** booster);
  int (*booster_merge)(void* booster, void* earlier);
  int (*booster_predict)(void* booster, const void* values, int type, std::int32_t rows, std::int32_t columns,
                         int layout, int what, int first_round, int rounds, const char* parameters,
                         std::int64_t* count, double* out);
  int (*network_start)(int ranks, int rank, void* reduce_scatter, void* allgather);
};

}  // namespace rt::learn::learners
