// The passes that work on SSA form, one to a file. Each keeps the results of the code, bit for bit, but for the order
// of atomics.
#pragma once

#include "isa/lower/ir/ir.h"
#include "isa/lower/module.h"

namespace heddle::isa::ir {

/// Folds constant branches, skips empty blocks and joins straight runs of blocks. Also works outside SSA form.
void simplify_control_flow(Function& function);
void remove_dead_code(Function& function);
/// Removes dead code, and with it the upper half of 64-bit arithmetic of which only the lower is wanted.
void narrow_arithmetic(Function& function);
/// Fuses float multiplies and adds that name no rounding. As this does change results, it runs first, and always.
void fuse_multiply_add(Function& function);

/// Folds constants and addresses, propagates copies, and computes each value once.
void simplify(Function& function, const Program& program);
/// Moves what is the same in every round of a loop before it.
void hoist_invariants(Function& function);
/// Starts global loads before the branches of the arithmetic that precedes them.
void lift_loads(Function& function);
/// Moves a computation past the branches that may skip all of its readers.
void sink_computations(Function& function);
/// Joins a thread's aligned, adjacent accesses of shared or local memory into vector ones.
void merge_accesses(Function& function);
/// Unrolls small counted loops, as ptxas does after the front end has had its turn.
void unroll_loops(Function& function);
/// Forms the instructions that do the work of two: operand modifiers, multiply-add, three-input add and logic.
void combine_instructions(Function& function);
/// Has one lane do an integer atomic on an address that is the same for the whole warp.
void aggregate_atomics(Function& function, const Target& target);
/// Makes a loop of each floating-point or 64-bit atomic sum in shared memory.
void loop_shared_sums(Function& function, const Target& target);

}  // namespace heddle::isa::ir
