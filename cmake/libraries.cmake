# Shows these folders and files, and no other part of the tree, to TARGET and to whatever links it.
# Includes are spelled from the root ("isa/exec/warp.h"), so one in the wrong direction does not compile.
function(heddle_expose_headers target)
  foreach(path ${ARGN})
    string(MAKE_C_IDENTIFIER ${path} include_root)
    if(NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
      set(include_root ${target})
    endif()
    set(link ${PROJECT_BINARY_DIR}/include_roots/${include_root}/${path})
    cmake_path(GET link PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${link} SYMBOLIC)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include_roots/${include_root}>)
  endforeach()
endfunction()

# heddle_library(NAME EXPOSES folder FOLDERS folder... [USES target...])
# A static library of the .cpp files under FOLDERS, which are relative to the current folder.
function(heddle_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPOSES" "FOLDERS;USES")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(NOT sources)
    set(sources ${PROJECT_BINARY_DIR}/empty.cpp)
    file(CONFIGURE OUTPUT ${sources} CONTENT "")
  endif()
  add_library(${name} STATIC ${sources})
  target_compile_features(${name} PUBLIC cxx_std_20)
  heddle_expose_headers(${name} ${arg_EXPOSES})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# For code that is off the simulation's path, where compile time matters more than run time.
function(heddle_compile_quickly target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endfunction()

# Makes FOLDER, relative to the current one, share/heddle/NAME: beside `heddle` in the build tree, and when installed.
function(heddle_data_folder folder name)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/heddle)
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/share/heddle/${name} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION share/heddle/${name} PATTERN CMakeLists.txt EXCLUDE
          PATTERN __pycache__ EXCLUDE)
endfunction()

# Gives lib/heddle/FILE the name that a linker's -l looks for, in the build tree and when installed.
function(heddle_linker_name file)
  string(REGEX REPLACE "\\.[0-9]+$" "" link ${PROJECT_BINARY_DIR}/lib/heddle/${file})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
  file(CREATE_LINK ${file} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION lib/heddle)
endfunction()

# TARGET is a library in lib/heddle that `heddle run` has programs load, so it is built and installed with the command.
function(heddle_loaded_library target)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
  install(TARGETS ${target} LIBRARY DESTINATION lib/heddle)
  cmake_language(EVAL CODE
                 "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL add_dependencies heddle ${target})")
endfunction()
