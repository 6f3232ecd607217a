add_subdirectory(bagging)
add_subdirectory(boosting)
add_subdirectory(gang)
add_subdirectory(jobs)
