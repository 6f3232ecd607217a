include(../../support/sandbox.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

rt_add_job(studies studies.cpp)
target_compile_options(studies PRIVATE ${OpenMP_CXX_FLAGS})
target_link_libraries(studies PRIVATE ${OpenMP_CXX_LIBRARIES})

rt_test(studies LABEL cluster SOURCES command_test.cpp studies_test.cpp LINK rt_test_sandbox)
target_compile_definitions(test_studies PRIVATE STUDIES="$<TARGET_FILE:studies>" EXAMPLE="$<TARGET_FILE:example_tuning>")
add_dependencies(test_studies example_tuning product studies)
