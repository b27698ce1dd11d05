// Reads NVIDIA's ELF files of machine code.
#pragma once

#include <string_view>

#include "isa/sass/cubin.h"

namespace heddle::fatbin {

/// Checks every index. Throws isa::sass::Malformed.
[[nodiscard]] isa::sass::Cubin read_cubin(std::string_view bytes);

}  // namespace heddle::fatbin
