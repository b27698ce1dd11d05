// The passes from SSA form to a Program, in the order they run.
#pragma once

#include <span>
#include <vector>

#include "isa/lower/ir/liveness.h"
#include "isa/lower/module.h"

namespace heddle::isa::ir {

/// The unit that an instruction needs.
[[nodiscard]] Pipeline pipeline_of(const Inst& inst);
/// The words of an operand that is in no register.
[[nodiscard]] std::vector<Constant> constants_of(const Operand& operand, uint32_t frame_bytes);
/// A memory instruction whose whole address can go in its offset.
[[nodiscard]] bool has_literal_address(const Inst& inst);

/// Writes out division, roots and whatever else hardware does in several steps. See expand/.
void expand_sequences(Function& function, const Target& target);
/// Rewrites 64-bit integer arithmetic as the 32-bit instructions that hardware has.
void split_wide_arithmetic(Function& function);
/// Moves a loop's updates below the last reads of the old values, so that old and new can share a register.
void delay_updates(Function& function);
/// Flags the branches that may split a warp, and moves what is the same for a whole warp to the uniform datapath.
void classify_uniformity(Function& function, const Target& target);
/// Loads into registers the constants that their instructions have no room for.
void materialize_constants(Function& function, const Target& target);
/// In a loop with branches or `nounroll`, ptxas carries a pointer's halves apart and copies them into a pair in each
/// round.
void add_pointer_copies(Function& function);
/// Unoptimised code copies each result, and so waits for it before anything else starts.
void add_unoptimized_copies(Function& function);
/// Adds a nop for each instruction with which real code sets up its stack and address windows, or follows a fence.
void add_housekeeping(Function& function, const Target& target);
/// Moves to registers the constants that an instruction's word cannot hold.
void fit_immediates(Function& function);

/// Gives the inputs and result of each phi one value where their lives allow, and adds copies where they do not.
void leave_ssa(Function& function);
/// Replaces branches around short blocks with guards.
void convert_branches_to_guards(Function& function);
/// Where PTX branches over a jump, ptxas falls through to the target of that jump.
void put_taken_sides_last(Function& function);
/// Gives each branch to a bare exit an exit of its own.
void separate_exits(Function& function);
/// From Volta on, brackets each divergent region with a nop for each of the instructions that reconverge it.
void add_convergence_barriers(Function& function, const Target& target);
/// Moves simple integer work to the multiplier where the integer pipeline is the busier.
void balance_pipelines(Function& function, const Target& target);
struct RegisterBounds {
  unsigned limit = 0;      ///< For values.
  unsigned assembled = 0;  ///< What ptxas took in all, where that is known.
};
/// Orders each block so that long waits overlap, within a budget of registers.
void schedule(Function& function, const Target& target, const RegisterBounds& bounds);
/// The same, with at most `budget` vector values live where the old order had no more.
void schedule_within(Function& function, const Liveness& liveness, int budget);

/// What hardware counts beyond the registers that hold values: the stack pointer, and two more from Volta on.
[[nodiscard]] constexpr unsigned reserved_registers(const Target& target) {
  if (target.compute_capability >= 70) return 3;
  return target.compute_capability >= 20 ? 1 : 0;
}

[[nodiscard]] constexpr unsigned registers_at_full_occupancy(const Target& target) {
  constexpr unsigned kMostThreadsPerSm = 2048;
  return target.registers_per_sm / kMostThreadsPerSm;
}

inline constexpr unsigned kUniformRegisters = 63;

struct Allocation {
  /// Of each value, within its bank. Function::values says which bank it ended up in.
  std::vector<uint16_t> registers;
  unsigned vector_registers = 0;
  unsigned uniform_registers = 0;
  unsigned predicates = 1;
};

/// Uses vector registers from `first` up to `limit`, and spills to the frame what does not fit or outlives a call.
/// If it `optimizes`, reloads then rise as other loads do, and sources are spread over the banks. Nothing if the
/// operands of one instruction alone do not fit.
[[nodiscard]] std::optional<Allocation> allocate_registers(Function& function, unsigned first, unsigned limit,
                                                           bool optimizes);

struct AllocatedFunction {
  Function function;
  Allocation allocation;
  uint64_t address = 0;  ///< Not 0 if a pointer may lead to it.
};

/// Fills in the code and its tables. Functions that are called keep their frame pointer in register 0, and get their
/// return address in register 1.
void emit(std::span<const AllocatedFunction> functions, Program& program);

}  // namespace heddle::isa::ir
