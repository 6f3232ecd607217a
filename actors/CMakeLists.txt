add_subdirectory(bagging)
add_subdirectory(jobs)
