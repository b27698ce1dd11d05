// Finding and running Verilator, the C++ compiler, Yosys and OpenSTA.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/program/build_cache.h"

namespace heddle::rtl {

struct Tool {
  /// The one that the environment's `variable` names, else `name` on the PATH. Throws std::runtime_error, which
  /// recommends the Debian `package`.
  Tool(const char* variable, const std::string& name, const char* package);

  [[nodiscard]] program::Build::Result run(program::Build& build, std::vector<std::string> arguments) const;
  /// For a tool whose scripts cannot take every path.
  [[nodiscard]] program::Build::Result run_in(const std::filesystem::path& folder, program::Build& build,
                                              std::vector<std::string> arguments) const;

  std::filesystem::path path;
};

}  // namespace heddle::rtl
