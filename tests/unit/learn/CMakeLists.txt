rt_test(learn LABEL unit
  SOURCES dataset_test.cpp fit_test.cpp lightgbm_test.cpp metrics_test.cpp model_folder_test.cpp
  LINK rt_learn)
