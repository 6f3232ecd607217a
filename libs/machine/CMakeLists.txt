rt_library(machine
  SOURCES src/cgroup.cpp src/flags.cpp src/gpus.cpp src/load.cpp src/machine.cpp src/memory.cpp src/resources.cpp
  PUBLIC rt::base
  PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(rt_machine PRIVATE $<$<CONFIG:Release>:-O1>)
