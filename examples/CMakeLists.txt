foreach(example await bagging descent ensemble hello queue tree)
  rt_add_job(example_${example} ${example}/${example}.cpp)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
endforeach()
