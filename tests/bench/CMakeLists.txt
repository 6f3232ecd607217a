set(CMAKE_CXX_FLAGS_RELEASE "-O2")

add_executable(plain_folds plain_folds.cpp)
target_link_libraries(plain_folds PRIVATE rt::learn)
# Beside `rt`, where it finds LightGBM in the same way.
set_target_properties(plain_folds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${RT_BIN_DIR}")

add_executable(read_table read_table.cpp)
target_link_libraries(read_table PRIVATE rt::table)

find_package(CapnProto REQUIRED)
capnp_generate_cpp(message_source message_header ring_message.capnp)
add_executable(ring_codec ring_codec.cpp ${message_source})
target_include_directories(ring_codec SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ring_codec PRIVATE rt::ipc CapnProto::capnp)

find_package(OpenMP REQUIRED COMPONENTS CXX)
rt_add_job(workloads busy.cpp growth.cpp workloads.cpp)
target_compile_options(workloads PRIVATE ${OpenMP_CXX_FLAGS})
target_link_libraries(workloads PRIVATE ${OpenMP_CXX_LIBRARIES})

rt_add_job(allreduce allreduce.cpp)

rt_add_job(trials trials.cpp)
add_executable(searchers searchers.cpp)
target_link_libraries(searchers PRIVATE rt::tuning)
target_include_directories(searchers PRIVATE "${PROJECT_SOURCE_DIR}/actors/tuning/src")

find_package(OpenSSL REQUIRED)
add_executable(machine_limits peers/limits.cpp)
add_executable(tls_stream peers/tls_stream.cpp)
target_link_libraries(tls_stream PRIVATE OpenSSL::SSL)

add_custom_target(benchmarks)
add_dependencies(benchmarks allreduce machine_limits plain_folds product read_table ring_codec searchers tls_stream trials workloads)
