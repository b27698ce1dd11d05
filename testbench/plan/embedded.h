// The files that verilation and synthesis need. They are built into Heddle, so an installed tree has nothing to find.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace heddle::testbench {

struct EmbeddedFile {
  std::string_view name;
  std::string_view path;  ///< In the repository.
  std::string_view text;
};

/// Those of rtl/.
[[nodiscard]] std::span<const EmbeddedFile> rtl_files();
/// abi.h, shim.cpp.in and wide_ops.h.in.
[[nodiscard]] std::span<const EmbeddedFile> shim_files();
/// The scripts and templates of testbench/flow.
[[nodiscard]] std::span<const EmbeddedFile> flow_files();

[[nodiscard]] inline std::string_view flow_file(std::string_view name) {
  return std::ranges::find(flow_files(), name, &EmbeddedFile::name)->text;
}

}  // namespace heddle::testbench
