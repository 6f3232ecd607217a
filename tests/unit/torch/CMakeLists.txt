rt_test(buckets LABEL unit SOURCES buckets_test.cpp)
target_include_directories(test_buckets PRIVATE "${PROJECT_SOURCE_DIR}/libs/libtorch/include")
