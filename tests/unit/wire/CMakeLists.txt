find_package(CapnProto REQUIRED)
include(../../support/sandbox.cmake)

rt_test(wire LABEL unit SOURCES frames_test.cpp link_test.cpp token_test.cpp LINK rt::wire rt_test_sandbox CapnProto::kj-tls)
