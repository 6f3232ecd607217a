include(../../support/sandbox.cmake)

rt_test(released LABEL cluster SOURCES released_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_released PRIVATE CMAKE="${CMAKE_COMMAND}")
add_dependencies(test_released product)
