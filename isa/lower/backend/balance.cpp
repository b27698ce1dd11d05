// From Volta on the integer pipeline is half a warp wide, and ptxas relieves it by writing moves, adds and shifts as
// multiply-adds, which share the floating-point pipeline.
#include "isa/lower/backend/passes.h"

namespace heddle::isa::ir {
namespace {

bool can_be_multiply_add(const Inst& inst) {
  if (inst.pipeline || !is_integer(inst.type) || bits_of(inst.type) != 32 || inst.dst[1].present()) return false;
  // ptxas counts a condition with a guarded move.
  if (inst.opcode == Opcode::kSelp) return inst.src[0].bits() == 1 && inst.src[1].bits() == 0;
  return inst.opcode == Opcode::kMov || (inst.opcode == Opcode::kAdd && !inst.has(kSat)) ||
         inst.opcode == Opcode::kShiftAdd || (inst.opcode == Opcode::kShl && inst.src[1].bits());
}

}  // namespace

void balance_pipelines(Function& function, const Target& target) {
  if (target.compute_capability < 70) return;
  // Where FP32 is twice as wide, only one of its halves multiplies integers.
  const int float_weight = target.compute_capability >= 86 ? 1 : 2;
  for (Block& block : function.blocks) {
    int excess = 0;  // In cycles, of the integer pipeline over the multiplier.
    int movable = 0;
    for (const Inst& inst : block.code) {
      const Pipeline pipeline = pipeline_of(inst);
      if (pipeline == Pipeline::kInteger) excess += 2;
      if (pipeline == Pipeline::kIntegerMultiply) excess -= 2 * passes_of(pipeline, inst.type, inst.flags);
      if (pipeline == Pipeline::kFloat) excess -= float_weight;
      if (can_be_multiply_add(inst)) ++movable;
    }
    // Each move closes the gap by four cycles. They are spread evenly over the candidates.
    const int moves = excess / 4;
    int credit = 0;
    for (Inst& inst : block.code) {
      if (moves <= 0 || !can_be_multiply_add(inst) || (credit += moves) < movable) continue;
      credit -= movable;
      inst.pipeline = Pipeline::kIntegerMultiply;
    }
  }
}

}  // namespace heddle::isa::ir
