# libcuda.so.1 and libnccl.so.2 for machines without a GPU. machine.hpp says how they behave.
function(rt_stand_in name version)
  add_library(stand_in_${name} SHARED ${ARGN})
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version})
  target_include_directories(stand_in_${name} PRIVATE "${PROJECT_SOURCE_DIR}/libs/collective/src")
  target_link_libraries(stand_in_${name} PRIVATE rt_cuda_headers)
  target_compile_options(stand_in_${name} PRIVATE -O1)
endfunction()

rt_stand_in(cuda 1 launch.cpp machine.cpp memory.cpp streams.cpp)
rt_stand_in(nccl 2 arithmetic.cpp comm.cpp operations.cpp)
target_include_directories(stand_in_nccl SYSTEM PRIVATE "${RT_NCCL_INCLUDE_DIR}")
target_link_libraries(stand_in_nccl PRIVATE stand_in_cuda)
