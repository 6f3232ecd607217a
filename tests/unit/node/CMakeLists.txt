rt_test(listing LABEL core SOURCES listing_test.cpp LINK rt::node)
rt_test(hot_path LABEL unit SOURCES hot_path_test.cpp LINK rt::node)
