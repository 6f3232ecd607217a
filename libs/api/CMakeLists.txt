# The headers alone. Jobs link rt::api, the shared library in ../client that implements <rt/abi.h>.
add_library(rt_headers INTERFACE)
target_include_directories(rt_headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_features(rt_headers INTERFACE cxx_std_20)
rt_ship(headers)
