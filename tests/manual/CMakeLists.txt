add_test(NAME manual COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/check.py" "$<TARGET_FILE:rt>" "$<TARGET_EXISTS:rt_torch>")
set_tests_properties(manual PROPERTIES LABELS manual TIMEOUT 600)
