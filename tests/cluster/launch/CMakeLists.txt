include(../../support/sandbox.cmake)

rt_add_job(launch_errands errands.cpp)
add_library(launch_sites OBJECT site.cpp)
target_link_libraries(launch_sites PUBLIC rt_test_sandbox)

foreach(suite autoscaler doctor ranks slurm ssh)
  rt_test(launch_${suite} LABEL cluster SOURCES ${suite}_test.cpp LINK launch_sites)
  target_compile_definitions(test_launch_${suite} PRIVATE ERRANDS="$<TARGET_FILE:launch_errands>")
  add_dependencies(test_launch_${suite} launch_errands product)
endforeach()
