find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(tsl-robin-map REQUIRED)

# The part that needs no shared library, so that the archives which go into jobs may use it too.
rt_library(plain SOURCES src/failure.cpp src/files.cpp src/json.cpp PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
rt_ship(plain)

rt_library(base
  SOURCES src/bundle.cpp src/job.cpp src/log.cpp src/text.cpp
  PUBLIC rt::plain fmt::fmt tsl::robin_map
  PRIVATE spdlog::spdlog)
target_compile_definitions(rt_base PUBLIC RT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/json.cpp src/log.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
