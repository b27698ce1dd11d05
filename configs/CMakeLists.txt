heddle_library(heddle_configs ROOM configs FOLDERS . USES fmt::fmt)
