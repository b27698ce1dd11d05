// The one thing that Heddle takes from NVIDIA's machine code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace heddle::fatbin {

/// Registers per thread, by mangled name.
using RegisterCounts = std::map<std::string, uint32_t, std::less<>>;

/// Throws Error.
[[nodiscard]] RegisterCounts read_register_counts(std::string_view cubin);

}  // namespace heddle::fatbin
