rt_test(learners LABEL unit
  SOURCES catboost_test.cpp forest_test.cpp model_bytes_test.cpp neighbours_test.cpp portfolio_test.cpp
    training_test.cpp
  LINK rt_learn)
