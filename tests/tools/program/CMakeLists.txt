heddle_test(program_test USES heddle_end_to_end)
# As deep as heddle itself, so that it finds the same libraries.
set_target_properties(program_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
