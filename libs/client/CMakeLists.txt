add_library(rt_api SHARED
  src/actors.cpp src/callbacks.cpp src/connection.cpp src/context.cpp src/copy.cpp src/encoding.cpp
  src/executor.cpp src/functions.cpp src/alarms.cpp src/async_call.cpp src/loop.cpp
  src/objects.cpp src/options.cpp src/parts.cpp src/session.cpp src/tasks.cpp)
add_library(rt::api ALIAS rt_api)
target_link_libraries(rt_api PUBLIC rt_headers PRIVATE rt::ipc)
target_include_directories(rt_api PRIVATE include)
# Nothing of rt's insides may be visible, or it could displace a job's symbol of the same name.
target_link_options(rt_api PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(rt_api PROPERTIES CXX_VISIBILITY_PRESET hidden)
rt_ship(api)

# What the worker program calls beside <rt/abi.h>.
add_library(rt_client INTERFACE)
target_include_directories(rt_client INTERFACE include)
target_link_libraries(rt_client INTERFACE rt::api rt::ipc)
