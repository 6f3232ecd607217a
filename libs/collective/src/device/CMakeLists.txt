target_sources(rt_collective PRIVATE host_only.cpp)
