rt_library(node
  SOURCES src/actors.cpp src/allocator.cpp src/calls.cpp src/dispatch.cpp src/inbox.cpp src/jobs.cpp
          src/listing.cpp src/liveness.cpp src/names.cpp src/node.cpp src/objects.cpp src/queue.cpp
          src/requests.cpp src/supply.cpp src/tasks.cpp src/workers.cpp
  PUBLIC rt::base rt::ipc)
# One translation unit compiles in a third of the time, and lets the hot path inline across files.
set_target_properties(rt_node PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
