rt_test(values LABEL core SOURCES values_test.cpp LINK rt::api)
