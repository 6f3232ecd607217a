add_executable(plain_folds plain_folds.cpp)
target_link_libraries(plain_folds PRIVATE rt::learn)
# Beside `rt`, where it finds LightGBM in the same way.
set_target_properties(plain_folds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${RT_BIN_DIR}")
