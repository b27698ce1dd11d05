heddle_test(api_test USES heddle_api)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embedding embedding)
set_target_properties(counters_test own_platform PROPERTIES COMPILE_OPTIONS -O0 CXX_VISIBILITY_PRESET default
                                                            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
