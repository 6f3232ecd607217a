set(here "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME manual COMMAND python3 -B "${here}/check.py" "$<TARGET_FILE:rt>" "$<TARGET_EXISTS:rt_torch>")
add_test(NAME manual_commands
  COMMAND "${here}/isolated" python3 -B "${here}/follow.py" "$<TARGET_FILE:rt>" "${RT_DEPS_DIR}" "$<TARGET_EXISTS:rt_torch>")
set_tests_properties(manual manual_commands PROPERTIES LABELS manual TIMEOUT 600 SKIP_RETURN_CODE 77)
