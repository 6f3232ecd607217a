find_path(RT_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)

# Only its header: the library is loaded when a file turns out to be compressed.
find_package(ZLIB REQUIRED)

rt_library(table
  SOURCES
    src/agreement.cpp
    src/boolean_column.cpp src/calendar.cpp src/cell_text.cpp src/column_builder.cpp src/column_plan.cpp
    src/column_type.cpp src/csv.cpp src/date_column.cpp src/date_parser.cpp src/dialect.cpp src/encoding.cpp
    src/gzip.cpp src/heading.cpp src/names.cpp src/number_column.cpp src/numbers.cpp src/part.cpp
    src/read_file.cpp src/row_reader.cpp src/scanner.cpp src/table.cpp src/type_names.cpp src/words.cpp
  PUBLIC ${CMAKE_DL_LIBS})
# internal/ is shared with libs/learn and is not installed.
target_include_directories(rt_table PRIVATE internal)
target_include_directories(rt_table SYSTEM PRIVATE "${RT_FAST_FLOAT_DIR}" ${ZLIB_INCLUDE_DIRS})
rt_ship(table)
