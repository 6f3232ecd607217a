add_subdirectory(collective)
add_subdirectory(control)
add_subdirectory(api)
add_subdirectory(async)
add_subdirectory(http)
add_subdirectory(nodes)
add_subdirectory(pages)

rt_add_job(scenarios jobs/scenarios.cpp)
target_compile_options(scenarios PRIVATE -g1)

foreach(suite cleanup inspect ensemble libraries output training)
  rt_test(${suite} LABEL cluster SOURCES ${suite}_test.cpp LINK rt_test_sandbox)
  add_dependencies(test_${suite} product scenarios example_bagging example_ensemble example_queue example_tree)
endforeach()
add_dependencies(test_libraries example_await)
target_link_libraries(test_ensemble PRIVATE rt_test_http)
# Pinning is off while another raylet runs on the host.
set_tests_properties(libraries PROPERTIES RUN_SERIAL ON)

rt_test(s3 LABEL cluster SOURCES s3_server.cpp s3_test.cpp LINK rt_learn rt_test_sandbox)
add_dependencies(test_s3 product)
target_include_directories(test_s3 PRIVATE "${PROJECT_SOURCE_DIR}/libs/learn/src")
set_tests_properties(s3 PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
