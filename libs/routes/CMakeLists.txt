rt_library(routes
  SOURCES src/node_routes.cpp src/routes.cpp src/views.cpp
  PUBLIC rt::wire
  PRIVATE rt::control rt::service)
target_compile_options(rt_routes PRIVATE $<$<CONFIG:Release>:-O1>)
