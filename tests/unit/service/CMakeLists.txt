include(../../support/sandbox.cmake)

rt_test(service LABEL unit
  SOURCES actors_test.cpp home_test.cpp job_log_test.cpp log_printer_test.cpp process_test.cpp
          working_dir_test.cpp
  LINK rt::service_actors rt_test_sandbox)
