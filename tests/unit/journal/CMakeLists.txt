include(../../support/sandbox.cmake)

rt_test(journal LABEL unit SOURCES journal_test.cpp LINK rt::journal rt_test_sandbox)
