rt_library(launch
  SOURCES src/agent.cpp src/autoscaler_settings.cpp src/channel.cpp src/fleet.cpp src/host_list.cpp src/ledger.cpp src/login.cpp
          src/orders.cpp src/parcel.cpp src/slurm.cpp
  PUBLIC rt::control rt::ipc rt::network rt::wire)
target_compile_options(rt_launch PRIVATE $<$<CONFIG:Release>:-O1>)
