// From a .cu file to an executable, through a cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heddle::program {

struct CompileOptions {
  std::string compiler;  ///< `nvcc` or `clang`; if empty, nvcc where it is installed and Heddle can use it.
  std::vector<std::string> flags;
  unsigned compute_capability = 90;  ///< Of the simulated GPU. The nearest one that the compiler knows is used.
};

struct Compiled {
  std::filesystem::path path;
  std::string compiler;                       ///< Its name and version, such as `nvcc 13.0.88`.
  std::vector<std::filesystem::path> inputs;  ///< Every file that was read: sources, headers, libraries and the tools.
};

/// clang++ on the PATH, by that name or with a version.
[[nodiscard]] std::optional<std::filesystem::path> find_clang();

/// A .cpp file becomes a plugin. Compiles unless the flags, and all that the compiler looked at, are as they were the
/// last time. The compiler's messages go to standard error. Throws std::runtime_error.
[[nodiscard]] Compiled compile(const std::filesystem::path& source, const CompileOptions& options);

}  // namespace heddle::program
