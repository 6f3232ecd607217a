find_package(Threads REQUIRED)
rt_test(ipc LABEL core SOURCES codec_test.cpp ring_test.cpp LINK rt::ipc Threads::Threads)
