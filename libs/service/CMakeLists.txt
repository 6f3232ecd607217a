find_package(CapnProto REQUIRED)
find_package(Threads REQUIRED)
find_library(CAF_CORE_LIBRARY caf_core REQUIRED)

rt_library(service
  SOURCES src/cluster_file.cpp src/descendants.cpp src/home.cpp src/host.cpp src/install.cpp src/job_log.cpp
          src/launch.cpp src/lifecycle.cpp src/log_printer.cpp src/mailbox.cpp src/process.cpp src/report.cpp src/settings.cpp
          src/pipes.cpp src/sockets.cpp src/terminal_text.cpp src/working_dir.cpp src/ready_message.cpp src/sign_in.cpp
  PUBLIC rt::base rt::machine CapnProto::kj-async)
target_compile_options(rt_service PRIVATE $<$<CONFIG:Release>:-O1>)

# Apart from the rest, so that the `rt` command and the supervisor never load CAF.
rt_library(service_actors
  SOURCES src/actors.cpp
  PUBLIC rt::service ${CAF_CORE_LIBRARY} Threads::Threads)
target_compile_options(rt_service_actors PRIVATE $<$<CONFIG:Release>:-O1>)
