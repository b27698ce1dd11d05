#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

/// Made from constants and the block's index alone, so it is the same in every lane whatever path each took.
bool is_block_wide(const Operand& operand, const Definitions& definitions, unsigned depth = 0) {
  for (const Word word : operand) {
    if (Operand(word).is_constant()) continue;
    const Inst* inst = definitions.of(word);
    if (inst == nullptr || !is_pure(*inst) || depth == 4) return false;
    const bool is_block_index =
        inst->mode >= mode_of(SpecialRegister::kCtaidX) && inst->mode <= mode_of(SpecialRegister::kCtaidZ);
    if (inst->opcode == Opcode::kSpecial && !is_block_index) return false;
    for (const Operand& source : inst->src) {
      if (!is_block_wide(source, definitions, depth + 1)) return false;
    }
  }
  return true;
}

Operand special(Builder& builder, SpecialRegister which) {
  return builder.compute({.opcode = Opcode::kSpecial, .type = Type::kU32, .mode = mode_of(which)}, 1, {});
}

void aggregate(Function& function, Code& code, Code::iterator atomic, bool same_amount) {
  Builder before(function, code, atomic);
  const Operand amount = atomic->src[1];
  const Operand lanes = before.compute(Opcode::kActiveMask, Type::kB32, {});
  const Operand leader = before.compute(Opcode::kBfind, Type::kU32, {lanes});
  atomic->guard =
      before.test(comparison(Comparison::kEq, Type::kU32), {special(before, SpecialRegister::kLaneId), leader});
  atomic->flags |= kOverwrites;
  atomic->src[1] =
      same_amount
          ? before.compute(Opcode::kMul, Type::kU32, {before.compute(Opcode::kPopc, Type::kB32, {lanes}), amount})
          : before.compute({.opcode = Opcode::kRedux, .type = Type::kU32, .mode = atomic->mode}, 1, {amount});
  if (!atomic->dst[0].present()) return;

  // Each lane gets what it would have if the lanes had gone in order.
  Builder after(function, code, std::next(atomic), atomic->origin);
  const Operand result = atomic->dst[0];
  atomic->dst[0] = function.new_value();
  const Operand first =
      after.compute({.opcode = Opcode::kShuffle, .type = Type::kB32, .mode = mode_of(ShuffleMode::kIndex)}, 1,
                    {atomic->dst[0], leader, Word::literal(kWarpSize - 1)});
  const Operand earlier =
      after.compute(Opcode::kAnd, Type::kB32, {lanes, special(after, SpecialRegister::kLaneMaskLt)});
  after.emit({Opcode::kMad, Type::kU32}, result, {after.compute(Opcode::kPopc, Type::kB32, {earlier}), amount, first});
}

}  // namespace

void aggregate_atomics(Function& function, const Target& target) {
  if (target.compute_capability < 30) return;
  const Definitions definitions(function);
  for (Block& block : function.blocks) {
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      if (inst->opcode != Opcode::kAtomic || inst->space != Space::kGlobal || !inst->is(AtomicOp::kAdd) ||
          inst->has(kAcquire) || (inst->type != Type::kU32 && inst->type != Type::kS32) ||
          !is_block_wide(inst->src[0], definitions)) {
        continue;
      }
      const bool same_amount = is_block_wide(inst->src[1], definitions);
      const bool can_reduce = target.compute_capability >= 80 && !inst->dst[0].present();
      if (same_amount || can_reduce) aggregate(function, block.code, inst, same_amount);
    }
  }
}

}  // namespace heddle::isa::ir
