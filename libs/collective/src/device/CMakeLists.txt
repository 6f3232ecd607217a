# These need no CUDA header. All that does is in the plugins.
target_sources(rt_collective PRIVATE carrier.cpp loading.cpp meeting.cpp pointers.cpp residence.cpp router.cpp
  staging.cpp)

add_subdirectory(plugins)
foreach(plugin rt_cuda rt_nccl)
  if(TARGET ${plugin})
    add_dependencies(rt_collective ${plugin})
  endif()
endforeach()
