include(../../support/sandbox.cmake)

add_library(fake_nvml MODULE fake_nvml.cpp)

rt_test(machine LABEL unit SOURCES cgroup_test.cpp gpus_test.cpp load_test.cpp memory_test.cpp resources_test.cpp
  LINK rt::machine rt_test_sandbox)
target_compile_definitions(test_machine PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(test_machine fake_nvml)
