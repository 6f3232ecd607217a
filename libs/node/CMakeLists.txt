rt_library(node
  SOURCES src/actors.cpp src/allocator.cpp src/audit.cpp src/borrowing.cpp src/calls.cpp src/control.cpp
          src/courier.cpp src/deadlock.cpp src/dispatch.cpp src/drain.cpp src/exits.cpp src/explainer.cpp
          src/guests.cpp src/history.cpp src/task_listing.cpp
          src/hosting.cpp src/inbox.cpp src/jobs.cpp src/lineage.cpp src/listing.cpp src/liveness.cpp
          src/loads.cpp src/names.cpp src/node.cpp src/objects.cpp src/offload.cpp src/peers.cpp
          src/placing.cpp src/queue.cpp src/requests.cpp src/reservations.cpp src/rolls.cpp src/room.cpp
          src/routes.cpp src/streams.cpp src/supply.cpp src/tasks.cpp src/transfers.cpp src/workers.cpp
  PUBLIC rt::base rt::ipc)
# Only the declarations of what a node asks the control store.
target_include_directories(rt_node PUBLIC ../control/include)
# One translation unit compiles in a fifth of the time, and lets the hot path inline across files.
set_target_properties(rt_node PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
