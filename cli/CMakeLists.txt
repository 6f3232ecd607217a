find_package(CLI11 REQUIRED)
find_package(yaml-cpp REQUIRED)

add_executable(rt
  main.cpp completion.cpp manual.cpp dashboard.cpp support/dashboard_flags.cpp
  bench.cpp boost.cpp build.cpp drain.cpp inspect.cpp job.cpp list.cpp predict.cpp start.cpp status.cpp stop.cpp submit.cpp train.cpp
  timeline.cpp doctor.cpp down.cpp run.cpp tune.cpp up.cpp
  support/built_in_job.cpp support/config_file.cpp tune/study_file.cpp
  federate.cpp federate/flute_file.cpp federate/rates.cpp federate/section.cpp
  doctor/findings.cpp doctor/pairs.cpp run/discovery.cpp run/flags.cpp run/foreign_flags.cpp run/rank_files.cpp
  support/autoscaler_flags.cpp support/host_flags.cpp support/hosts_record.cpp
  support/csv_flags.cpp support/head_client.cpp support/job_flags.cpp support/joined_home.cpp
  support/cluster_flags.cpp support/command.cpp support/compiler.cpp support/follow_job.cpp
  support/head.cpp support/interrupt.cpp support/library_file.cpp support/libtorch.cpp support/output.cpp support/private_cluster.cpp support/quantities.cpp
  support/run_job.cpp support/model_flags.cpp support/spool.cpp support/table.cpp support/table_settings.cpp)
target_include_directories(rt PRIVATE . ../actors)
target_link_libraries(rt PRIVATE rt::federated rt::launch rt::learn rt::routes rt::service rt::tuning rt::wire CLI11::CLI11 yaml-cpp)
target_compile_options(rt PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(rt PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${RT_BIN_DIR}")
set_source_files_properties(support/compiler.cpp PROPERTIES COMPILE_DEFINITIONS RT_SANITIZE="${RT_SANITIZE}")
set_source_files_properties(support/libtorch.cpp PROPERTIES COMPILE_DEFINITIONS RT_TORCH_DIR="${RT_TORCH_DIR}")
# CLI11 is large and runs for a fraction of a millisecond.
set_source_files_properties(support/command.cpp PROPERTIES COMPILE_OPTIONS -O0)
rt_movable(rt "$ORIGIN/../lib/rt")
add_dependencies(rt rt-control rt-dashboard rt-supervisor)
install(TARGETS rt RUNTIME DESTINATION bin)

# install_printed(FILE ARGUMENTS...): installs what `rt ARGUMENTS` prints as share/FILE.
function(install_printed file)
  set(made "${PROJECT_BINARY_DIR}/share/${file}")
  get_filename_component(folder "${file}" DIRECTORY)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/${folder}")
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:rt>\" ${arguments} OUTPUT_FILE \"${made}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${made}" DESTINATION "share/${folder}")
endfunction()
install_printed(man/man1/rt.1 manual)
install_printed(bash-completion/completions/rt completion bash)
install_printed(zsh/vendor-completions/_rt completion zsh)
install_printed(fish/vendor_completions.d/rt.fish completion fish)
