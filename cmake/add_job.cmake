# rt_add_job(NAME SOURCES...): builds NAME.so, a job for `rt submit`.
function(rt_add_job name)
  set(sources ${ARGN})
  list(REMOVE_ITEM sources SOURCES)
  add_library(${name} MODULE ${sources})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so")
  target_compile_features(${name} PRIVATE cxx_std_20)
  # The archives add only what the job uses.
  target_link_libraries(${name} PRIVATE rt::federated rt::tuning rt::bagging rt::boosting rt::api)
  # A missing definition is best found now, and not at submit. Sanitizers leave theirs to the worker.
  if(NOT RT_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()
