add_executable(heddle_reference reference.cpp isa_page.cpp decoder.cpp)
target_link_libraries(heddle_reference PRIVATE heddle_report heddle_machine)
set_target_properties(heddle_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
heddle_compile_quickly(heddle_reference)

foreach(file docs/keys.md docs/counters.md docs/isa.md rtl/decoder/heddle_decoder_pkg.sv rtl/decoder/heddle_decoder.sv)
  list(APPEND commands COMMAND heddle_reference ${file} > ${PROJECT_SOURCE_DIR}/${file})
endforeach()
add_custom_target(update_docs ${commands})
