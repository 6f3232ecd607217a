cmake_minimum_required(VERSION 3.25)
project(rt VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "An actor-model runtime for C++20")

include(cmake/settings.cmake)
include(cmake/targets.cmake)
include(cmake/add_job.cmake)

add_subdirectory(libs)
add_subdirectory(services)
add_subdirectory(actors)
add_subdirectory(cli)
if(PROJECT_IS_TOP_LEVEL OR RT_BUILD_TESTS)
  add_subdirectory(examples)
endif()

# All that is installed.
add_custom_target(product)
add_dependencies(product rt rt-agent rt-autoscaler rt-raylet rt_collective job_bench job_boost job_entrypoint job_federate job_run job_train job_tune)

if(RT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
