# librt_cuda.so and librt_nccl.so, each where its headers are found. They need no other package, and
# tests/gpu/check builds them alone. CMake's CUDA language stays off: nvcc makes one fat binary, and nothing else.
option(RT_CUDA "Build the GPU back end of the collectives, if the CUDA toolkit is found" ON)
if(RT_CUDA)
  find_program(RT_NVCC nvcc HINTS "${CUDAToolkit_ROOT}" ENV CUDAToolkit_ROOT ENV CUDA_PATH PATHS /usr/local/cuda
    PATH_SUFFIXES bin)
endif()
if(NOT RT_CUDA OR NOT RT_NVCC)
  message(STATUS "No CUDA toolkit, so collective calls will refuse device memory")
  return()
endif()
file(REAL_PATH "${RT_NVCC}" nvcc)
cmake_path(GET nvcc PARENT_PATH tools)
cmake_path(GET tools PARENT_PATH toolkit)
find_program(RT_BIN2C bin2c HINTS "${tools}" REQUIRED)
find_path(RT_CUDA_INCLUDE_DIR cuda.h HINTS "${toolkit}/include" REQUIRED)
find_library(RT_CUDA_DRIVER cuda HINTS "${toolkit}/lib64/stubs" "${toolkit}/lib/stubs" PATH_SUFFIXES stubs REQUIRED)
find_path(RT_NCCL_INCLUDE_DIR nccl.h HINTS "${toolkit}/include")
find_library(RT_NCCL_LIBRARY nccl HINTS "${toolkit}/lib64" "${toolkit}/lib")

cmake_path(SET libs NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../../..")
add_library(rt_cuda_headers INTERFACE)
target_include_directories(rt_cuda_headers INTERFACE "${libs}/collective/include" "${libs}/api/include"
  "${libs}/base/include")
target_include_directories(rt_cuda_headers SYSTEM INTERFACE "${RT_CUDA_INCLUDE_DIR}")

# Code for 8.0 also runs on the rest of 8.x. Later devices compile the PTX when they load it.
add_custom_command(OUTPUT kernel_image.c
  COMMAND "${RT_NVCC}" -fatbin -std=c++20 -ccbin "${CMAKE_CXX_COMPILER}" -Xfatbin -compress=false
    "$<$<BOOL:${RT_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>" -I "${libs}/collective/include" -I "${libs}/api/include"
    -gencode arch=compute_75,code=[sm_75,sm_80,sm_90,compute_75]
    -o kernels.fatbin "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu"
  COMMAND "${RT_BIN2C}" --type longlong --name rt_kernel_image kernels.fatbin > kernel_image.c
  DEPENDS kernels.cu ../kernels.hpp "${libs}/collective/include/rt/collective/types.hpp"
  COMMAND_EXPAND_LISTS VERBATIM)

function(rt_gpu_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE rt_cuda_headers "${RT_CUDA_DRIVER}")
  # The folder of the driver's stub stays out of the search path, in the build too.
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}"
    BUILD_WITH_INSTALL_RPATH ON C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  # LD_LIBRARY_PATH comes before the path that is built in.
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags)
  if(NOT RT_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION lib/rt)
endfunction()

rt_gpu_plugin(rt_cuda cuda.cpp kernel_image.c)
if(NOT RT_NCCL_INCLUDE_DIR OR NOT RT_NCCL_LIBRARY)
  message(STATUS "No NCCL, so collective calls will stage device memory through the host")
  return()
endif()
rt_gpu_plugin(rt_nccl nccl.cpp)
target_include_directories(rt_nccl SYSTEM PRIVATE "${RT_NCCL_INCLUDE_DIR}")
target_link_libraries(rt_nccl PRIVATE "${RT_NCCL_LIBRARY}")
cmake_path(GET RT_NCCL_LIBRARY PARENT_PATH nccl_folder)
set_target_properties(rt_nccl PROPERTIES INSTALL_RPATH "${nccl_folder}")
