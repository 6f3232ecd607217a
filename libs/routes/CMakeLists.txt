rt_library(routes
  SOURCES src/exposition.cpp src/gather.cpp src/job_routes.cpp src/list_routes.cpp src/metrics_route.cpp
          src/node_routes.cpp src/routes.cpp src/table.cpp src/timeline.cpp src/trace.cpp src/views.cpp
  PUBLIC rt::service rt::wire
  PRIVATE rt::control)
target_compile_options(rt_routes PRIVATE $<$<CONFIG:Release>:-O1>)
