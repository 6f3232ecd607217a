rt_test(base LABEL core SOURCES base_test.cpp containers_test.cpp LINK rt::base)
