find_library(RT_GLOO_LIBRARY gloo REQUIRED)

# Jobs reach it through rt_load_part, so they link nothing, and one that makes no collective call loads no Gloo.
add_library(rt_collective MODULE
  src/address.cpp src/call.cpp src/commons.cpp src/diagnosis.cpp src/forming.cpp src/fusion.cpp src/host.cpp
  src/library.cpp src/mailbox.cpp src/member.cpp src/mesh.cpp src/numbers.cpp src/turns.cpp src/watcher.cpp)
target_include_directories(rt_collective PRIVATE src)
target_link_libraries(rt_collective PRIVATE rt_collective_headers rt_client "${RT_GLOO_LIBRARY}" ${CMAKE_DL_LIBS})
target_link_options(rt_collective PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(rt_collective PROPERTIES CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
set_source_files_properties(src/numbers.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off")
install(TARGETS rt_collective LIBRARY DESTINATION lib/rt)

add_library(rt_collective_headers INTERFACE)
target_include_directories(rt_collective_headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
rt_ship(collective_headers)
target_link_libraries(rt_headers INTERFACE rt_collective_headers)

add_subdirectory(src/device)
