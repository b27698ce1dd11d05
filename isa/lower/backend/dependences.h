// The order that a run of instructions must keep, outside SSA form.
#pragma once

#include <span>
#include <vector>

#include "isa/lower/ir/ir.h"

namespace heddle::isa::ir {

/// A guard is read earlier in the pipeline than other operands.
inline constexpr uint32_t kGuardLatency = 13;

struct Dependence {
  uint32_t later;    ///< Index of the instruction that must wait.
  uint32_t latency;  ///< A typical wait in cycles, which only guides the order.
};

/// A typical number of cycles until an instruction's results can be read.
[[nodiscard]] uint32_t typical_latency(const Inst& inst);

/// For each instruction, the later ones that must stay after it.
[[nodiscard]] std::vector<std::vector<Dependence>> find_dependences(std::span<const Code::iterator> code);

}  // namespace heddle::isa::ir
