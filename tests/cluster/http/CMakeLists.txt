rt_add_job(sampler sampler.cpp)

add_library(rt_test_http STATIC client.cpp)
target_link_libraries(rt_test_http PUBLIC rt_test_sandbox)
target_compile_definitions(rt_test_http PUBLIC ERRAND="$<TARGET_FILE:errand>" SAMPLER="$<TARGET_FILE:sampler>")
add_dependencies(rt_test_http errand sampler job_entrypoint rt rt-raylet)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
rt_test(http LABEL cluster
  SOURCES entrypoint_test.cpp gate_test.cpp openapi_test.cpp packages_test.cpp sign_in_test.cpp state_test.cpp
  LINK rt_test_http PkgConfig::libzip)

# These run in a network namespace, so that neither Ray nor an open port meets the real network.
rt_test(http_offline LABEL cluster SOURCES exposure_test.cpp offline.cpp ray_client_test.cpp LINK rt_test_http)
set_tests_properties(http_offline PROPERTIES SKIP_RETURN_CODE 77)
