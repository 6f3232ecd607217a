# rt_test_sandbox: sandbox.hpp, hosts.hpp, node.hpp and process.hpp, for a test's LINK list.
include_guard(GLOBAL)

add_library(rt_test_sandbox STATIC "${CMAKE_CURRENT_LIST_DIR}/hosts.cpp" "${CMAKE_CURRENT_LIST_DIR}/node.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/process.cpp" "${CMAKE_CURRENT_LIST_DIR}/sandbox.cpp")
target_link_libraries(rt_test_sandbox PUBLIC rt::service rt_test_main)
