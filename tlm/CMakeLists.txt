heddle_library(heddle_stats ROOM tlm FOLDERS stats)
heddle_library(heddle_tlm ROOM tlm FOLDERS core engine frontend sm interconnect memory
               USES heddle_stats heddle_exec heddle_configs heddle_firmware PkgConfig::SystemC)
