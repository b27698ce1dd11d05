// Finding and running Verilator, the C++ compiler and Yosys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::rtl {

struct Tool {
  /// The one that the environment's `variable` names, else `name` on the PATH. Throws std::runtime_error, which
  /// recommends the Debian `package`.
  Tool(const char* variable, const std::string& name, const char* package);

  struct Result {
    bool succeeded = false;
    std::string messages;  ///< Standard output and error together.
  };
  /// Keeps its log in `work`.
  [[nodiscard]] Result run(std::vector<std::string> arguments, const std::filesystem::path& work) const;

  std::filesystem::path path;
  std::string identity;  ///< Changes when the tool is replaced.
};

}  // namespace heddle::rtl
