find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)

rt_library(journal
  SOURCES src/journal.cpp src/rows.cpp
  PUBLIC rt::control rt::wire
  PRIVATE ${ROCKSDB_LIBRARY})
target_compile_options(rt_journal PRIVATE $<$<CONFIG:Release>:-O1>)
