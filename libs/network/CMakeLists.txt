rt_library(network SOURCES src/probe.cpp src/survey.cpp PUBLIC rt::service)
target_compile_options(rt_network PRIVATE $<$<CONFIG:Release>:-O1>)
