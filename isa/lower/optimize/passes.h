// The passes that work on SSA form, one to a file. Each keeps the results of the code, bit for bit.
#pragma once

#include "isa/lower/ir/ir.h"
#include "isa/lower/module.h"

namespace heddle::isa::ir {

/// Folds constant branches, skips empty blocks and joins straight runs of blocks. Also works outside SSA form.
void simplify_control_flow(Function& function);
void remove_dead_code(Function& function);
/// Fuses float multiplies and adds that name no rounding. As this does change results, it runs first, and always.
void fuse_multiply_add(Function& function);

}  // namespace heddle::isa::ir
