# The package probes for libatomic in a way that only a C compiler accepts. GCC always comes with it.
set(FOUND_LIBATOMIC TRUE CACHE INTERNAL "")
find_package(CapnProto REQUIRED)
find_package(OpenSSL REQUIRED)

set(CAPNPC_SRC_PREFIX "${CMAKE_CURRENT_SOURCE_DIR}/schema")
set(CAPNPC_OUTPUT_DIR "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${CAPNPC_OUTPUT_DIR}")
capnp_generate_cpp(schema_sources schema_headers
  schema/wire/common.capnp schema/wire/control.capnp schema/wire/raylet.capnp schema/wire/records.capnp)

rt_library(wire
  SOURCES src/buffered_stream.cpp src/connect.cpp src/convert.cpp src/errors.cpp src/frames.cpp src/identity.cpp
          src/secrets.cpp src/serve.cpp src/token.cpp ${schema_sources}
  PUBLIC rt::base CapnProto::capnp-rpc
  PRIVATE CapnProto::kj-tls OpenSSL::Crypto)
target_include_directories(rt_wire SYSTEM PUBLIC "${CAPNPC_OUTPUT_DIR}")
target_compile_options(rt_wire PRIVATE $<$<CONFIG:Release>:-O1>)
# GCC 12 sees uninitialised members inside kj::Maybe that are never read, in whatever uses a promise.
target_compile_options(rt_wire PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
