rt_test(tuning LABEL unit SOURCES schedulers_test.cpp space_test.cpp store_test.cpp LINK rt::plain rt::service rt::tuning)
target_include_directories(test_tuning PRIVATE "${PROJECT_SOURCE_DIR}/actors/tuning/src")
