rt_test(launch LABEL unit
  SOURCES findings_test.cpp gang_test.cpp hosts_test.cpp "${PROJECT_SOURCE_DIR}/cli/doctor/findings.cpp"
  LINK rt::launch rt_gang_rules)
target_include_directories(test_launch PRIVATE "${PROJECT_SOURCE_DIR}/cli")
