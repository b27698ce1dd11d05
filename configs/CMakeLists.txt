find_package(tomlplusplus REQUIRED)

# The presets are built into the library, so it needs no files at run time. They are listed oldest first.
set(presets g80 gt200 gtx480 gtx460 gtx660ti gtx760 k20 gtx980 v100 a100 h100)
function(heddle_embed_toml variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${variable} "R\"toml(${text})toml\"" PARENT_SCOPE)
endfunction()
heddle_embed_toml(DEFAULTS_TEXT defaults.toml)
foreach(preset ${presets})
  heddle_embed_toml(text presets/${preset}.toml)
  string(APPEND PRESET_ENTRIES "{\"${preset}\", ${text}},\n")
endforeach()
configure_file(presets.cpp.in presets.cpp @ONLY)

heddle_library(heddle_configs ROOM configs FOLDERS . USES fmt::fmt)
target_sources(heddle_configs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp)
target_link_libraries(heddle_configs PRIVATE tomlplusplus::tomlplusplus)
