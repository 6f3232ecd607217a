find_path(RT_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)

rt_library(table SOURCES
  src/cell_text.cpp src/column_builder.cpp src/column_plan.cpp src/column_type.cpp src/csv.cpp
  src/dialect.cpp src/encoding.cpp src/heading.cpp src/names.cpp src/numbers.cpp src/read_file.cpp
  src/row_reader.cpp src/scanner.cpp src/table.cpp src/type_names.cpp src/words.cpp)
# internal/ is shared with libs/learn and is not installed.
target_include_directories(rt_table PRIVATE internal)
target_include_directories(rt_table SYSTEM PRIVATE "${RT_FAST_FLOAT_DIR}")
rt_ship(table)
