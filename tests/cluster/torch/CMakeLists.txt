if(NOT TARGET rt_torch)
  return()
endif()

rt_add_job(torch_suite ../api/main.cpp data_parallel_test.cpp)
target_link_libraries(torch_suite PRIVATE doctest::doctest rt::libtorch)
target_include_directories(torch_suite PRIVATE ../api)
target_compile_definitions(torch_suite PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

rt_test(torch LABEL cluster SOURCES torch_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_torch PRIVATE SUITE="$<TARGET_FILE:torch_suite>")
add_dependencies(test_torch example_fashion rt rt-raylet rt_collective torch_suite)
set_tests_properties(torch PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
