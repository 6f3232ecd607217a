# Compilers have had bugs in coroutines that show at one level of optimisation only.
add_library(async_optimised_forms OBJECT forms_test.cpp)
target_link_libraries(async_optimised_forms PRIVATE doctest::doctest rt::api)
target_compile_options(async_optimised_forms PRIVATE -O2)

rt_add_job(async_suite ../api/main.cpp actors_test.cpp driver_test.cpp forms_test.cpp)
target_link_libraries(async_suite PRIVATE doctest::doctest async_optimised_forms)
target_compile_options(async_suite PRIVATE -g1)
foreach(target async_optimised_forms async_suite)
  target_include_directories(${target} PRIVATE ../api)
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
endforeach()
add_dependencies(async_suite rt rt-raylet)

add_test(NAME async COMMAND rt submit $<TARGET_FILE:async_suite> --num-cpus 2 --system-cpus 0 --object-store-memory 64MiB)
set_tests_properties(async PROPERTIES LABELS cluster TIMEOUT 600 ENVIRONMENT "RT_HOME=${CMAKE_CURRENT_BINARY_DIR}/home"
  ENVIRONMENT_MODIFICATION "RT_ADDRESS=unset:")
