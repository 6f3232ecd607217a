find_package(doctest REQUIRED)

# Tests compile in half the time without optimisation, and nothing in them is timed.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

add_library(rt_test_main STATIC support/main.cpp)
target_link_libraries(rt_test_main PUBLIC doctest::doctest)
target_include_directories(rt_test_main PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(rt_test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  RT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RT_BUILD_DIR="${PROJECT_BINARY_DIR}"
  RT_DEPS_DIR="${RT_DEPS_DIR}")

# rt_test(NAME LABEL label SOURCES ... LINK ...): the doctest program test_NAME, as one ctest entry.
function(rt_test name)
  cmake_parse_arguments(ARG "" "LABEL" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE rt_test_main ${ARG_LINK})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS ${ARG_LABEL} TIMEOUT 600)
  if(NOT TARGET ${ARG_LABEL}_tests)
    add_custom_target(${ARG_LABEL}_tests)
  endif()
  add_dependencies(${ARG_LABEL}_tests test_${name})
endfunction()

add_subdirectory(unit)
add_subdirectory(sim)
add_subdirectory(cluster)
add_subdirectory(manual)
add_subdirectory(gpu)
add_subdirectory(bench)
