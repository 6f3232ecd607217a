# What the training systems share. It is headers alone, so that it adds no archive to a job's link.
add_library(rt_common INTERFACE)
target_include_directories(rt_common INTERFACE include "${PROJECT_SOURCE_DIR}/libs/learn/internal")
