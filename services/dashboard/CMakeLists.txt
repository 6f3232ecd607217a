find_package(CapnProto REQUIRED)
find_package(OpenSSL REQUIRED)

rt_service(dashboard
  SOURCES address.cpp certificate.cpp connections.cpp gate.cpp http_server.cpp main.cpp own_routes.cpp responder.cpp
          site.cpp web_files.cpp
  LINK rt::routes rt::service CapnProto::kj-http CapnProto::kj-tls OpenSSL::Crypto)
target_compile_options(rt-dashboard PRIVATE $<$<CONFIG:Release>:-O1>)
