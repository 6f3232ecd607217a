include("${PROJECT_SOURCE_DIR}/tests/support/sandbox.cmake")

rt_test(table LABEL unit
  SOURCES
    cells_test.cpp dates_test.cpp layout_test.cpp parts_test.cpp property_test.cpp real_files_test.cpp
    table_test.cpp
  LINK rt_table rt_test_sandbox)

# Compiled here so that it cannot rot; scripts/fuzz-tables links it.
add_library(fuzz_table OBJECT ../../fuzz/table.cpp)
target_link_libraries(fuzz_table PRIVATE rt_table)
