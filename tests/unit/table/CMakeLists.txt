rt_test(table LABEL unit
  SOURCES cells_test.cpp layout_test.cpp property_test.cpp real_files_test.cpp table_test.cpp
  LINK rt_table)
