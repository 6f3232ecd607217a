rt_service(agent SOURCES examine.cpp hosted_node.cpp main.cpp LINK rt::launch ${CMAKE_DL_LIBS})
target_compile_options(rt-agent PRIVATE $<$<CONFIG:Release>:-O1>)
