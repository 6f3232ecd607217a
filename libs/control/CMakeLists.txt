rt_library(control
  SOURCES src/core.cpp src/job_table.cpp src/jobs.cpp src/layout.cpp src/names.cpp src/node_table.cpp src/nodes.cpp
          src/placement.cpp src/roster.cpp src/scaler.cpp
  PUBLIC rt::base)
target_compile_options(rt_control PRIVATE $<$<CONFIG:Release>:-O1>)
