include(../../support/sandbox.cmake)

rt_add_job(collective_suite ../api/main.cpp elastic_test.cpp faults_test.cpp results_test.cpp)
target_link_libraries(collective_suite PRIVATE doctest::doctest)
target_include_directories(collective_suite PRIVATE ../api)
target_compile_definitions(collective_suite PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
rt_add_job(collective_jobs jobs.cpp)

rt_test(collective LABEL cluster SOURCES collective_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_collective PRIVATE
  SUITE="$<TARGET_FILE:collective_suite>" JOBS="$<TARGET_FILE:collective_jobs>")
add_dependencies(test_collective collective_jobs collective_suite product)
