rt_test(control LABEL core
  SOURCES durability_test.cpp jobs_test.cpp names_test.cpp nodes_test.cpp placement_test.cpp scaler_test.cpp
  LINK rt::control)
