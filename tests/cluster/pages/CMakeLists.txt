rt_add_job(exhibit exhibit.cpp)

# These are in Python, for Selenium. `scripts/setup --test` installs what they need.
foreach(suite browser routes)
  add_test(NAME ${suite} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" test_${suite})
  set_tests_properties(${suite} PROPERTIES LABELS cluster TIMEOUT 600
    ENVIRONMENT "RT_BUILD_DIR=${PROJECT_BINARY_DIR};RT_DEPS_DIR=${RT_DEPS_DIR}")
endforeach()
add_dependencies(cluster_tests product exhibit example_descent example_tuning)
