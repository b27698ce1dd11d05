heddle_library(heddle_stats ROOM tlm FOLDERS stats)
heddle_library(heddle_tlm ROOM tlm FOLDERS core engine frontend sm interconnect memory
               USES heddle_stats heddle_exec heddle_configs heddle_firmware PkgConfig::SystemC)

# The timing model is compiled as two units: SystemC's headers are parsed once, and a socket's receiver can be inlined.
set_target_properties(heddle_tlm PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources heddle_tlm SOURCES)
foreach(source ${sources})
  if(source MATCHES "/tlm/sm/")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP sm)
  elseif(source MATCHES "/tlm/(memory/|interconnect/|engine/|frontend/block_)")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP engine)
  endif()
endforeach()

# Warps, lanes and banks are bit sets, so counting bits must be one instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(heddle_tlm PRIVATE -march=x86-64-v2)
endif()
