rt_test(learn LABEL unit
  SOURCES dataset_test.cpp schema_test.cpp fit_test.cpp lightgbm_test.cpp metrics_test.cpp model_folder_test.cpp
  LINK rt_learn)
target_sources(test_learn PRIVATE ensemble_test.cpp selection_test.cpp)
# For rounds.hpp, whose rule cannot be seen in a finished model.
target_include_directories(test_learn PRIVATE "${PROJECT_SOURCE_DIR}/libs/learn/src" "${PROJECT_SOURCE_DIR}/libs/learn/internal")
