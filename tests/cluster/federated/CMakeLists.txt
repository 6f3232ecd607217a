include(../../support/sandbox.cmake)

rt_add_job(simulations simulations.cpp)

rt_test(simulations LABEL cluster SOURCES simulations_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_simulations PRIVATE SIMULATIONS="$<TARGET_FILE:simulations>")
add_dependencies(test_simulations product simulations)

if(TARGET rt_torch)
  rt_test(federate LABEL cluster SOURCES command_test.cpp LINK rt_test_sandbox)
  target_compile_definitions(test_federate PRIVATE EXAMPLE="$<TARGET_FILE:example_federated>")
  add_dependencies(test_federate example_federated product)
endif()
