# Only what a task or a frame passes through is worth the compiler's full effort.
set(hot_sources engine.cpp hot_loop.cpp link.cpp log_pump.cpp)
set(cool_sources control_link.cpp deputy.cpp file_cache.cpp job_logs.cpp job_sites.cpp jobs.cpp join.cpp main.cpp
                 job_family.cpp memory_watch.cpp peers.cpp processes.cpp server.cpp spill_files.cpp staff.cpp
                 clerk.cpp listings.cpp log_lines.cpp publications.cpp run_book.cpp run_files.cpp samples.cpp user_metrics.cpp)
rt_service(raylet SOURCES ${hot_sources} ${cool_sources} LINK rt::node rt::service_actors rt::wire rt_headers)
set_source_files_properties(${cool_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
add_dependencies(rt-raylet rt-worker)
