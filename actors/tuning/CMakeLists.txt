rt_library(tuning
  SOURCES
    src/board.cpp src/campaign.cpp src/capacity.cpp src/engine.cpp src/export.cpp src/models.cpp src/remarks.cpp
    src/reporter.cpp src/schedulers.cpp src/searchers.cpp src/space.cpp src/store.cpp src/tpe.cpp
    src/troubles.cpp src/values.cpp
  PUBLIC rt::api rt::learn
  PRIVATE rt::plain $<BUILD_INTERFACE:rt_common>)
target_compile_options(rt_tuning PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(src/tpe.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
rt_ship(tuning)
