include(../../support/sandbox.cmake)

rt_test(federated LABEL unit SOURCES arithmetic_test.cpp files_test.cpp LINK rt::federated rt_test_sandbox)
target_include_directories(test_federated PRIVATE "${PROJECT_SOURCE_DIR}/actors/federated/src")
target_link_libraries(test_federated PRIVATE rt_common)
