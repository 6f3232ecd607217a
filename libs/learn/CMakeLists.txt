rt_library(learn
  SOURCES
    src/apply_schema.cpp src/averaging.cpp src/bagged_model.cpp src/dataset_blob.cpp src/encode.cpp
    src/fit.cpp src/folds.cpp src/label.cpp src/make_dataset.cpp
    src/manifest.cpp src/metrics.cpp src/model_folder.cpp src/names.cpp src/predictions.cpp
  PUBLIC rt_table ${CMAKE_DL_LIBS})
# internal/ is shared with actors/ and is not installed.
target_include_directories(rt_learn PRIVATE internal ../table/internal)
# A fused multiply-add rounds differently, which would make scores, and so early stopping, depend on the CPU.
target_compile_options(rt_learn PRIVATE -ffp-contract=off)
rt_ship(learn)

target_sources(rt_learn PRIVATE
  src/baseline.cpp src/ensemble.cpp src/files.cpp src/fold_cache.cpp src/importance.cpp src/load_model.cpp
  src/predictor.cpp src/selection.cpp src/threshold.cpp)

target_sources(rt_learn PRIVATE
  src/column_match.cpp src/describe.cpp src/features.cpp src/sealed_lines.cpp src/stored_schema.cpp
  src/class_counts.cpp src/survey.cpp src/tally.cpp src/uses.cpp src/weights_and_groups.cpp)

add_subdirectory(src/learners)
add_subdirectory(src/s3)
