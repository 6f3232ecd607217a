find_package(CapnProto REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

rt_service(dashboard
  SOURCES address.cpp certificate.cpp connections.cpp gate.cpp http_server.cpp main.cpp openapi.cpp own_routes.cpp
          responder.cpp site.cpp web_files.cpp
          ray/job_details.cpp ray/job_logs.cpp ray/job_routes.cpp ray/packages.cpp ray/state_lists.cpp
          ray/state_query.cpp ray/state_rows.cpp ray/submission.cpp ray/unzip.cpp
  LINK rt::routes rt::service_actors CapnProto::kj-http CapnProto::kj-tls OpenSSL::Crypto PkgConfig::libzip)
target_include_directories(rt-dashboard PRIVATE .)
target_compile_options(rt-dashboard PRIVATE $<$<CONFIG:Release>:-O1>)

# The pages are built in, so the program needs no file beside it.
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*)
add_custom_command(OUTPUT web_files.inc DEPENDS embed.cmake ${web_files}
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web" -DOUTPUT=web_files.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake")
target_sources(rt-dashboard PRIVATE web_files.inc)
target_include_directories(rt-dashboard PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
