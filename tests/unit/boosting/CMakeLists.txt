set(sources "${PROJECT_SOURCE_DIR}/actors/boosting/src")
rt_test(dealing LABEL unit SOURCES dealing_test.cpp LINK rt::boosting)
target_include_directories(test_dealing PRIVATE "${sources}")
target_link_libraries(test_dealing PRIVATE rt_common)
