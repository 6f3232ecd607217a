rt_test(hot_path LABEL unit SOURCES hot_path_test.cpp LINK rt::node)
