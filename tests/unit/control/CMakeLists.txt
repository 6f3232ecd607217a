rt_test(control LABEL unit SOURCES durability_test.cpp jobs_test.cpp names_test.cpp LINK rt::control)
