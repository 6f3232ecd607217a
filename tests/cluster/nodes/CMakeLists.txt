include(../../support/sandbox.cmake)
find_package(OpenSSL REQUIRED)

rt_add_job(chores chores.cpp)
rt_add_job(hungry_folds hungry_folds.cpp)

rt_test(nodes LABEL cluster
  SOURCES adult_test.cpp chaos_test.cpp faults_test.cpp hosts_test.cpp join_test.cpp limits_test.cpp
          ports_test.cpp work_test.cpp
  LINK rt_test_sandbox rt::wire OpenSSL::SSL)
target_compile_definitions(test_nodes PRIVATE CHORES="$<TARGET_FILE:chores>" HUNGRY="$<TARGET_FILE:hungry_folds>")
add_dependencies(test_nodes chores hungry_folds product)
# Its raylets turn pinning off for others, and it saturates the CPUs on purpose.
set_tests_properties(nodes PROPERTIES RUN_SERIAL ON)
