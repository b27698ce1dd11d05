heddle_library(heddle_session ROOM host FOLDERS . USES heddle_configs heddle_stats heddle_twin_plan)
