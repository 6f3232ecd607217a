rt_service(raylet
  SOURCES engine.cpp hot_loop.cpp job_logs.cpp jobs.cpp link.cpp log_pump.cpp main.cpp processes.cpp server.cpp
          staff.cpp
  LINK rt::node rt::service_actors rt::wire)
set_source_files_properties(jobs.cpp main.cpp server.cpp staff.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# GCC 12 sees uninitialised members inside kj::Maybe that are never read.
set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_dependencies(rt-raylet rt-worker)
