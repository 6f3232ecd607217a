foreach(example allreduce await bagging boosting descent ensemble hello queue tree tuning)
  rt_add_job(example_${example} ${example}/${example}.cpp)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
endforeach()

if(TARGET rt_torch)
  find_package(ZLIB REQUIRED)
  rt_add_job(example_fashion fashion/fashion.cpp)
  set_target_properties(example_fashion PROPERTIES OUTPUT_NAME fashion)
  target_link_libraries(example_fashion PRIVATE rt::libtorch ZLIB::ZLIB)
  # Its time goes to libtorch's kernels, and optimising the headers would double the time to compile it.
  target_compile_options(example_fashion PRIVATE -O0)
endif()
