find_package(CapnProto REQUIRED)

# What needs no cluster, so that it can be tested alone.
add_library(rt_gang_rules STATIC layout.cpp report.cpp transcript.cpp variables.cpp)
target_include_directories(rt_gang_rules PUBLIC .)
target_link_libraries(rt_gang_rules PUBLIC rt::api rt::service)

rt_add_job(job_run attempt.cpp keeper.cpp main.cpp rendezvous.cpp workplace.cpp)
target_link_libraries(job_run PRIVATE rt_gang_rules rt::network CapnProto::kj-http)
foreach(target rt_gang_rules job_run)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endforeach()
set_target_properties(job_run PROPERTIES OUTPUT_NAME run LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
rt_movable(job_run "$ORIGIN")
install(TARGETS job_run LIBRARY DESTINATION lib/rt)
