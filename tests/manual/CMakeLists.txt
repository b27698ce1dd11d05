add_test(NAME Manual.HasNoBrokenLinkOptionOrCommandThatNothingRuns COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py)
set_tests_properties(Manual.HasNoBrokenLinkOptionOrCommandThatNothingRuns PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>)

# It takes minutes with an empty cache, so it starts first.
add_test(NAME Manual.CommandsPrintWhatItShows
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run_commands.py --build ${PROJECT_BINARY_DIR})
set_tests_properties(Manual.CommandsPrintWhatItShows PROPERTIES COST 300 TIMEOUT 1200)
