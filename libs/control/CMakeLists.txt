rt_library(control
  SOURCES src/core.cpp src/job_table.cpp src/name_table.cpp src/node_table.cpp
  PUBLIC rt::base)
target_compile_options(rt_control PRIVATE $<$<CONFIG:Release>:-O1>)
