// Where a texture fetch goes in memory.
#pragma once

#include <cstdint>

#include "isa/exec/op.h"

namespace heddle::isa {

/// Of the word in which a lane's first texel starts. The load/store unit times the fetch as a load of that word.
[[nodiscard]] uint64_t first_texel_address(Warp& warp, const Op& op, unsigned lane);

}  // namespace heddle::isa
