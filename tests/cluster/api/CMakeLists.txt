find_package(CapnProto REQUIRED)
capnp_generate_cpp(sample_source sample_header sample.capnp)

rt_add_job(api_suite main.cpp actors_test.cpp bagging_test.cpp causes_test.cpp faults_test.cpp objects_test.cpp
  resources_test.cpp streams_test.cpp tasks_test.cpp ${sample_source})
target_link_libraries(api_suite PRIVATE doctest::doctest CapnProto::capnp rt_common)
target_include_directories(api_suite SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(api_suite PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(api_suite PRIVATE -g1)
add_dependencies(api_suite product)

add_test(NAME api COMMAND rt submit $<TARGET_FILE:api_suite> --num-cpus 2 --system-cpus 0 --num-gpus 2
  --resources disk=2 --object-store-memory 64MiB --unschedulable-grace 0.5)
set_tests_properties(api PROPERTIES LABELS cluster TIMEOUT 600 ENVIRONMENT "RT_HOME=${CMAKE_CURRENT_BINARY_DIR}/home"
  ENVIRONMENT_MODIFICATION "RT_ADDRESS=unset:;CUDA_VISIBLE_DEVICES=unset:;OMP_NUM_THREADS=unset:")

# The same kind of suite, on a head and three more nodes, which across_test.cpp starts.
rt_add_job(across_suite main.cpp across/actors_test.cpp across/coroutines_test.cpp across/objects_test.cpp
  across/placement_test.cpp)
target_link_libraries(across_suite PRIVATE doctest::doctest)
target_include_directories(across_suite PRIVATE .)
target_compile_definitions(across_suite PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
rt_add_job(across_jobs across/jobs.cpp)

rt_test(across LABEL cluster SOURCES across_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_across PRIVATE SUITE="$<TARGET_FILE:across_suite>" JOBS="$<TARGET_FILE:across_jobs>")
add_dependencies(test_across across_jobs across_suite product)
