# The archive, since binding the shared library's symbols would add milliseconds to every start.
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)

rt_library(journal
  SOURCES src/journal.cpp src/rows.cpp
  PUBLIC rt::control rt::wire
  PRIVATE ${ROCKSDB_ARCHIVE} snappy z bz2 lz4 zstd)
target_compile_options(rt_journal PRIVATE $<$<CONFIG:Release>:-O1>)
