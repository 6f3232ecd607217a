add_subdirectory(bagging)
add_subdirectory(boosting)
add_subdirectory(jobs)
