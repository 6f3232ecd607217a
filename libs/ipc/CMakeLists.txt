rt_library(ipc
  SOURCES src/arena.cpp src/board.cpp src/channel.cpp src/last_words.cpp src/ring.cpp src/shared_memory.cpp
  PUBLIC rt::base)
