// The two halves of a texture fetch.
#pragma once

#include "isa/exec/op.h"

namespace heddle::isa {

void issue_texture(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access);
void perform_texture(Warp& warp, const Op& op, const MemoryAccess& access);

}  // namespace heddle::isa
