rt_library(bagging
  SOURCES
    src/board.cpp src/bundles.cpp src/crew.cpp src/fit.cpp src/importance.cpp src/lineup.cpp src/plots.cpp
    src/report.cpp src/schedule.cpp src/stack.cpp src/tier.cpp src/train.cpp src/verdict.cpp
  PUBLIC rt::api rt::learn
  PRIVATE $<BUILD_INTERFACE:rt_common>)
# As in rt_learn: no choice of a model may depend on whether the CPU fuses a multiply and an add.
target_compile_options(rt_bagging PRIVATE -ffp-contract=off)
rt_ship(bagging)
