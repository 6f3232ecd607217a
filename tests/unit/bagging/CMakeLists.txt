rt_test(bagging LABEL unit SOURCES schedule_test.cpp LINK rt_bagging)
# The order of folds and their bundles can be checked exactly only with no clock and no cluster.
target_include_directories(test_bagging PRIVATE "${PROJECT_SOURCE_DIR}/actors/bagging/src")
