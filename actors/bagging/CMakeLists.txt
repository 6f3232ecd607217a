rt_library(bagging SOURCES src/bundles.cpp src/crew.cpp src/fit.cpp PUBLIC rt::api rt::learn)
rt_ship(bagging)
