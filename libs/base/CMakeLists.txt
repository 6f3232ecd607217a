find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(tsl-robin-map REQUIRED)

rt_library(base
  SOURCES src/bundle.cpp src/failure.cpp src/files.cpp src/job.cpp src/json.cpp src/log.cpp src/text.cpp
  PUBLIC fmt::fmt tsl::robin_map
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(rt_base PUBLIC RT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/json.cpp src/log.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
