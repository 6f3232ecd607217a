include(../../support/sandbox.cmake)

rt_add_job(boosting_jobs jobs.cpp)

add_library(tapped_boosters MODULE tapped_boosters.cpp)
target_link_directories(tapped_boosters PRIVATE "${RT_LIB_DIR}")
target_link_libraries(tapped_boosters PRIVATE -Wl,--no-as-needed -lxgboost -l_lightgbm -Wl,--as-needed ${CMAKE_DL_LIBS})

rt_test(boosting LABEL cluster
  SOURCES command_test.cpp faults_test.cpp parts_test.cpp tables.cpp
  LINK rt_test_sandbox)
target_compile_definitions(test_boosting PRIVATE CHORES="$<TARGET_FILE:chores>" JOBS="$<TARGET_FILE:boosting_jobs>"
  EXAMPLE="$<TARGET_FILE:example_boosting>" TAPPED="$<TARGET_FILE:tapped_boosters>")
add_dependencies(test_boosting boosting_jobs example_boosting tapped_boosters product)
