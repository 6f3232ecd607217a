# The jobs behind `rt train`, `rt bench` and Ray's Jobs API. They use the public API alone.
rt_add_job(job_train train.cpp train_output.cpp train_tables.cpp progress_display.cpp)
rt_add_job(job_bench bench.cpp footprint.cpp)
rt_add_job(job_entrypoint entrypoint.cpp)
foreach(job train bench entrypoint)
  set_target_properties(job_${job} PROPERTIES OUTPUT_NAME ${job} LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}")
  install(TARGETS job_${job} LIBRARY DESTINATION lib/rt)
endforeach()
