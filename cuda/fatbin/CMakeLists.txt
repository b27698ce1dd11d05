pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
heddle_library(heddle_fatbin ROOM cuda FOLDERS . USES heddle_sass PkgConfig::Zstd PkgConfig::Lz4 PkgConfig::Elf)
