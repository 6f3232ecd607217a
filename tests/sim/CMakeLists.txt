# Unlike the other tests, the simulator is worth its compile time: speed is seeds.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Objects and not an archive, so that heap.cpp replaces `operator new` for certain.
add_library(rt_sim OBJECT
  api_calls.cpp api_values.cpp control_host.cpp control_line.cpp describe.cpp describe_frame.cpp excuses.cpp
  executor.cpp faults.cpp fuzz.cpp heap.cpp host.cpp host_effects.cpp host_health.cpp network.cpp oracle.cpp
  payload.cpp process.cpp run.cpp scale.cpp scenario.cpp script.cpp script_actors.cpp timeline.cpp world.cpp)
target_link_libraries(rt_sim PUBLIC rt::node rt::control)
# Only so that a trace can show the letters in a frame.
set_source_files_properties(describe_frame.cpp PROPERTIES
  INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:rt_node,SOURCE_DIR>/src" COMPILE_OPTIONS -O0)
if(RT_SANITIZE)
  target_compile_definitions(rt_sim PUBLIC RT_SIM_SANITIZED)
endif()
# Every file includes most of the headers, so a few large units compile far sooner than many small ones.
set_target_properties(rt_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
# GCC takes a file of a unit for a header, and then objects to every lambda in a coroutine.
target_compile_options(rt_sim PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_source_files_properties(heap.cpp describe_frame.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(rt-sim main.cpp)
target_link_libraries(rt-sim PRIVATE rt_sim)
set_target_properties(rt-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

rt_test(sim LABEL core SOURCES sim_test.cpp LINK rt_sim)
add_dependencies(core_tests rt-sim)
