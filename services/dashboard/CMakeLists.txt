find_package(CapnProto REQUIRED)

rt_service(dashboard
  SOURCES http_server.cpp main.cpp routes.cpp views.cpp
  LINK rt::service rt::wire CapnProto::kj-http)
target_compile_options(rt-dashboard PRIVATE $<$<CONFIG:Release>:-O1>)
