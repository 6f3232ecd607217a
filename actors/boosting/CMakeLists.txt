rt_library(boosting
  SOURCES
    src/deal.cpp src/files.cpp src/keepers.cpp src/load.cpp src/notices.cpp src/parts.cpp src/predict.cpp
    src/rank.cpp src/staffing.cpp src/steps.cpp src/team.cpp src/train.cpp src/trainer.cpp
  PUBLIC rt::api rt::learn
  PRIVATE $<BUILD_INTERFACE:rt_common>)
rt_ship(boosting)
