include(../support/sandbox.cmake)

add_library(cuda_xgboost MODULE stand_in/xgboost.cpp)
target_link_directories(cuda_xgboost PRIVATE "${RT_LIB_DIR}")
target_link_libraries(cuda_xgboost PRIVATE -Wl,--no-as-needed xgboost ${CMAKE_DL_LIBS})
rt_test(gpu_learners LABEL cluster SOURCES learners_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_gpu_learners PRIVATE CUDA_XGBOOST="$<TARGET_FILE:cuda_xgboost>")
add_dependencies(test_gpu_learners cuda_xgboost product)

if(NOT TARGET rt_nccl)
  add_test(NAME gpu COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: the GPU tests, since CUDA or NCCL was not found")
  set_tests_properties(gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION SKIPPED)
  return()
endif()

add_subdirectory(check)
add_subdirectory(stand_in)

foreach(job results scenarios)
  rt_add_job(gpu_${job} ${job}.cpp)
  target_include_directories(gpu_${job} PRIVATE ..)
  target_link_libraries(gpu_${job} PRIVATE rt_cuda_headers ${CMAKE_DL_LIBS})
endforeach()

rt_test(gpu_stand_in LABEL cluster SOURCES backend_test.cpp results_test.cpp
  LINK rt_test_sandbox)
target_compile_definitions(test_gpu_stand_in PRIVATE RESULTS="$<TARGET_FILE:gpu_results>"
  SCENARIOS="$<TARGET_FILE:gpu_scenarios>" GPU_CHECK="$<TARGET_FILE:gpu_check>" FAKE_NVML="$<TARGET_FILE:fake_nvml>"
  STAND_IN_LIBRARIES="$<TARGET_FILE_DIR:stand_in_cuda>")
add_dependencies(test_gpu_stand_in fake_nvml gpu_check gpu_results gpu_scenarios product stand_in_nccl)

rt_test(gpu_hardware LABEL gpu SOURCES hardware_test.cpp LINK rt::machine rt_test_sandbox)
target_compile_definitions(test_gpu_hardware PRIVATE RESULTS="$<TARGET_FILE:gpu_results>")
add_dependencies(test_gpu_hardware gpu_results product)
set_tests_properties(gpu_hardware PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
