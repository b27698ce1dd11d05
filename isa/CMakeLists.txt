heddle_library(heddle_machine ROOM isa FOLDERS machine USES fmt::fmt)
heddle_library(heddle_lower ROOM isa FOLDERS ptx lower USES heddle_machine)
heddle_library(heddle_exec ROOM isa FOLDERS exec USES heddle_machine)
