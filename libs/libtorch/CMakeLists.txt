# <rt/torch.hpp>, and the flags of the libtorch that was found. libs/learn declares RT_TORCH_DIR.
add_library(rt_libtorch INTERFACE)
add_library(rt::libtorch ALIAS rt_libtorch)
target_include_directories(rt_libtorch INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
rt_ship(libtorch)
if(NOT TARGET rt_torch)
  return()
endif()
target_include_directories(rt_libtorch SYSTEM INTERFACE
  "${RT_TORCH_DIR}/include" "${RT_TORCH_DIR}/include/torch/csrc/api/include")
target_link_directories(rt_libtorch INTERFACE "${RT_TORCH_DIR}/lib")
get_target_property(torch_libraries rt_torch LINK_LIBRARIES)
target_link_libraries(rt_libtorch INTERFACE ${torch_libraries})
