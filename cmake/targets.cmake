# The kinds of target in this project. Each is declared by one call in its folder.

# rt_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]): the static library rt_NAME, with headers in include/.
function(rt_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(rt_${name} STATIC ${ARG_SOURCES})
  add_library(rt::${name} ALIAS rt_${name})
  target_include_directories(rt_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  target_link_libraries(rt_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# rt_ship(NAME): makes rt_NAME and its headers part of what users build jobs against.
function(rt_ship name)
  set_target_properties(rt_${name} PROPERTIES EXPORT_NAME ${name}
    ARCHIVE_OUTPUT_DIRECTORY "${RT_LIB_DIR}" LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
  install(TARGETS rt_${name} EXPORT rt ARCHIVE DESTINATION lib/rt LIBRARY DESTINATION lib/rt
    INCLUDES DESTINATION include)
  set(headers "${CMAKE_CURRENT_SOURCE_DIR}/include/rt")
  if(NOT EXISTS "${headers}")
    return()
  endif()
  install(DIRECTORY "${headers}" DESTINATION include)
  file(MAKE_DIRECTORY "${RT_INCLUDE_DIR}/rt")
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${headers}" "${headers}/*")
  foreach(entry IN LISTS entries)
    file(CREATE_LINK "${headers}/${entry}" "${RT_INCLUDE_DIR}/rt/${entry}" SYMBOLIC)
  endforeach()
endfunction()

# rt_movable(TARGET FOLDER): the target looks for libraries in FOLDER, which is lib/rt, and in `system` below it. A copy
# that is sent to a host has the system's libraries there. Unlike RUNPATH, RPATH also holds for their own dependencies.
function(rt_movable target folder)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${folder};${folder}/system" BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# rt_service(NAME SOURCES ... LINK ...): the program lib/rt/rt-NAME.
function(rt_service name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(rt-${name} ${ARG_SOURCES})
  target_link_libraries(rt-${name} PRIVATE ${ARG_LINK})
  set_target_properties(rt-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
  rt_movable(rt-${name} "$ORIGIN")
  install(TARGETS rt-${name} RUNTIME DESTINATION lib/rt)
endfunction()
