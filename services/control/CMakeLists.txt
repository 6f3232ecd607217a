rt_service(control
  SOURCES control_server.cpp main.cpp raylet_directory.cpp store.cpp store_actors.cpp
  LINK rt::ipc rt::journal rt::service_actors)
target_compile_options(rt-control PRIVATE $<$<CONFIG:Release>:-O1>)
