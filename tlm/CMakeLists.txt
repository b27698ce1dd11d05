# Warps, lanes and banks are bit sets, so the model leans on the host's bit instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"bmi2\"); }"
                        HEDDLE_HOST_HAS_BMI2)
  option(HEDDLE_BMI2 "Use the bit instructions that x86 processors have had since 2013" ${HEDDLE_HOST_HAS_BMI2})
  add_compile_options(-march=x86-64-v2 "$<$<BOOL:${HEDDLE_BMI2}>:-mbmi;-mbmi2;-mlzcnt>")
endif()

# Units hand each other small structures that they have just written, which wide loads would have to wait for.
add_compile_options(-fno-tree-slp-vectorize)

# Each part is compiled as one unit, so that SystemC's headers are parsed once.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

heddle_library(heddle_core EXPOSES tlm/core FOLDERS core USES heddle_exec heddle_configs PkgConfig::SystemC)

# For code that only reads the records.
add_library(heddle_stats INTERFACE)
target_include_directories(heddle_stats INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include_roots/tlm_core>)
target_link_libraries(heddle_stats INTERFACE heddle_declarations)

# The files at the top of sm/ are what its stages say to each other.
file(GLOB shared CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} sm/*.h)
file(GLOB sources CONFIGURE_DEPENDS sm/*.cpp)
add_library(heddle_sm STATIC ${sources})
heddle_expose_headers(heddle_sm ${shared})
target_link_libraries(heddle_sm PUBLIC heddle_core)

# Every other folder is a unit, which sees no other unit. Only frontend/ joins them.
set(units "")
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} * sm/*)
foreach(folder ${folders})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder} AND NOT folder MATCHES "^(core|frontend|sm)$")
    string(MAKE_C_IDENTIFIER heddle_${folder} unit)
    set(base heddle_core)
    if(folder MATCHES "^sm/")
      set(base heddle_sm)
    elseif(folder STREQUAL controller)
      list(APPEND base heddle_firmware)
    endif()
    heddle_library(${unit} EXPOSES tlm/${folder} FOLDERS ${folder} USES ${base})
    list(APPEND units ${unit})
  endif()
endforeach()
heddle_library(heddle_tlm EXPOSES tlm/frontend FOLDERS frontend USES ${units} heddle_firmware)
target_link_libraries(heddle_tlm PRIVATE TBB::tbb)
target_compile_definitions(heddle_tlm PRIVATE SC_INCLUDE_DYNAMIC_PROCESSES)
