heddle_library(heddle_firmware ROOM firmware FOLDERS interface loader)
target_compile_options(heddle_firmware PRIVATE -fno-exceptions -fno-rtti)
