find_package(nlohmann_json REQUIRED)

rt_library(federated
  SOURCES
    src/accountant.cpp src/checkpoint.cpp src/load.cpp src/optimizer.cpp src/plugins.cpp src/read_csv.cpp src/read_idx.cpp
    src/read_json.cpp src/reading.cpp src/report.cpp src/run.cpp src/server.cpp src/settings.cpp src/split.cpp
    src/team.cpp src/updates.cpp src/worker.cpp
  PUBLIC rt::api rt::learn
  PRIVATE rt::plain $<BUILD_INTERFACE:rt_common> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# A fused multiply-add rounds differently, which would make the model depend on the processor.
target_compile_options(rt_federated PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O1>)
set_source_files_properties(src/optimizer.cpp src/read_json.cpp src/updates.cpp src/worker.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-math-errno>")
rt_ship(federated)

# These are loaded on demand, so a job links neither libtorch nor HDF5.
function(federated_plugin name)
  add_library(rt_${name} MODULE plugins/${name}.cpp)
  target_include_directories(rt_${name} PRIVATE include src)
  set_target_properties(rt_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}" CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS rt_${name} LIBRARY DESTINATION lib/rt)
  set(RT_FEDERATED_PLUGINS ${RT_FEDERATED_PLUGINS} rt_${name} CACHE INTERNAL "")
endfunction()
unset(RT_FEDERATED_PLUGINS CACHE)

if(TARGET rt_torch)
  federated_plugin(models)
  target_link_libraries(rt_models PRIVATE rt::libtorch)
  # Its time goes to libtorch's kernels, and optimising the headers would double the time to compile it.
  target_compile_options(rt_models PRIVATE -O0)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(hdf5 QUIET IMPORTED_TARGET hdf5)
if(hdf5_FOUND)
  federated_plugin(hdf5)
  target_link_libraries(rt_hdf5 PRIVATE PkgConfig::hdf5)
endif()
