// From a .cu file to an executable, through a cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heddle::program {

struct CompileOptions {
  std::string compiler;  ///< `nvcc` or `clang`; if empty, nvcc where it is installed.
  std::vector<std::string> flags;
  unsigned compute_capability = 90;  ///< Of the simulated GPU. The nearest one that the compiler knows is used.
};

/// On the PATH, or where NVIDIA's installer puts it.
[[nodiscard]] std::optional<std::filesystem::path> find_nvcc();

/// Compiles unless the source, every header it read, the flags and the compiler are as they were the last time.
/// The compiler's messages go to standard error. Throws std::runtime_error.
[[nodiscard]] std::filesystem::path compile(const std::filesystem::path& source, const CompileOptions& options);

/// The same from a C++ file to a shared library.
[[nodiscard]] std::filesystem::path compile_plugin(const std::filesystem::path& source);

}  // namespace heddle::program
