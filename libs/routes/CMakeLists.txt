rt_library(routes
  SOURCES src/node_routes.cpp src/routes.cpp src/views.cpp
  PUBLIC rt::service rt::wire
  PRIVATE rt::control)
target_compile_options(rt_routes PRIVATE $<$<CONFIG:Release>:-O1>)
