rt_service(autoscaler
  SOURCES autoscaler.cpp cluster_view.cpp machine.cpp main.cpp provider.cpp
  LINK rt::launch rt::routes)
target_compile_options(rt-autoscaler PRIVATE $<$<CONFIG:Release>:-O1>)
