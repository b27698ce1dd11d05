pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
heddle_library(heddle_fatbin ROOM host FOLDERS . USES fmt::fmt PkgConfig::Zstd PkgConfig::Lz4)
