heddle_library(heddle_driver ROOM host FOLDERS . USES heddle_tlm heddle_lower heddle_sass heddle_firmware)
