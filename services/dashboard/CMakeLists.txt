find_package(CapnProto REQUIRED)

rt_service(dashboard
  SOURCES http_server.cpp main.cpp
  LINK rt::routes rt::service CapnProto::kj-http)
target_compile_options(rt-dashboard PRIVATE $<$<CONFIG:Release>:-O1>)
