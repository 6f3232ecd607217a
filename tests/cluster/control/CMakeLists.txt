include(../../support/sandbox.cmake)

rt_add_job(errand errand.cpp)

rt_test(head LABEL cluster
  SOURCES build_test.cpp history_test.cpp many_nodes_test.cpp node_test.cpp protocol_test.cpp
          queue_test.cpp start_stop_test.cpp submit_test.cpp supervision_test.cpp usage_test.cpp
  LINK rt_test_sandbox rt::wire)
target_compile_definitions(test_head PRIVATE ERRAND="$<TARGET_FILE:errand>")
add_dependencies(test_head errand rt rt-raylet rt-worker)
