# Checks the kernels and NCCL on a real GPU. It is part of rt's build, and also a project of its own, which needs
# only CMake, a compiler, the CUDA toolkit and NCCL:
#
#     cmake -S tests/gpu/check -B build/gpu && cmake --build build/gpu && build/gpu/gpu_check
cmake_minimum_required(VERSION 3.20)
cmake_path(SET device NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../../libs/collective/src/device")

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(gpu_check LANGUAGES C CXX)
  set(CMAKE_CXX_STANDARD 20)
  set(RT_LIB_DIR "${PROJECT_BINARY_DIR}")
  enable_testing()
  add_subdirectory("${device}/plugins" plugins)
  if(NOT TARGET rt_nccl)
    message(FATAL_ERROR "This needs the CUDA toolkit and NCCL: set CUDAToolkit_ROOT or CMAKE_PREFIX_PATH")
  endif()
endif()

find_package(Threads REQUIRED)
add_executable(gpu_check check.cpp "${device}/loading.cpp" "${device}/pointers.cpp")
target_include_directories(gpu_check PRIVATE "${device}")
target_link_libraries(gpu_check PRIVATE rt_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
# Beside the plugins, where it looks for them.
set_target_properties(gpu_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
add_dependencies(gpu_check rt_cuda rt_nccl)

add_test(NAME gpu_check COMMAND gpu_check)
set_tests_properties(gpu_check PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 300)
