// The passes from SSA form to a Program, in the order they run.
#pragma once

#include <span>
#include <vector>

#include "isa/lower/ir/ir.h"
#include "isa/lower/module.h"

namespace heddle::isa::ir {

/// The unit that an instruction needs, and for how many passes.
[[nodiscard]] Pipeline pipeline_of(const Inst& inst);
[[nodiscard]] uint8_t passes_of(const Inst& inst);

/// Gives the inputs and result of each phi one value where their lives allow, and adds copies where they do not.
void leave_ssa(Function& function);
/// Gives each branch to a bare exit an exit of its own.
void separate_exits(Function& function);

inline constexpr unsigned kUniformRegisters = 63;

struct Allocation {
  std::vector<uint16_t>
      registers;  ///< Of each value, within its bank. Function::values says which bank it ended up in.
  unsigned vector_registers = 0;
  unsigned uniform_registers = 0;
  unsigned predicates = 1;
};

/// Uses vector registers from `first` up to `limit`, and spills to the frame what does not fit or outlives a call.
/// Nothing if the operands of one instruction alone do not fit.
[[nodiscard]] std::optional<Allocation> allocate_registers(Function& function, unsigned first, unsigned limit);

struct AllocatedFunction {
  Function function;
  Allocation allocation;
  uint64_t address = 0;  ///< Not 0 if a pointer may lead to it.
};

/// Fills in the code and its tables. Functions that are called keep their frame pointer in register 0.
void emit(std::span<const AllocatedFunction> functions, Program& program);

}  // namespace heddle::isa::ir
