rt_service(supervisor
  SOURCES child.cpp main.cpp signals.cpp supervisor.cpp tenancy.cpp
  LINK rt::service rt::wire)
target_compile_options(rt-supervisor PRIVATE $<$<CONFIG:Release>:-O1>)
