find_package(Boost REQUIRED COMPONENTS program_options)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle ${sources})
target_link_libraries(heddle PRIVATE heddle_sweep heddle_plugin heddle_rtl_tools heddle_fatbin heddle_lower Boost::program_options)
add_dependencies(heddle heddle_cudart heddle_cudart12 heddle_libcuda heddle_firmware_image)
heddle_compile_quickly(heddle)
