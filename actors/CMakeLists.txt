add_subdirectory(bagging)
