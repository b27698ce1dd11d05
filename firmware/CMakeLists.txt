heddle_library(heddle_firmware ROOM firmware FOLDERS .)
