// Like ptxas, fuses a product only if every reader can take it in, so that the multiply disappears.
#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

/// The multiply behind one side of a sum, if the two may be fused.
const Inst* fusable_product(const Definitions& definitions, const Inst& sum, size_t side) {
  if (!sum.has(kContractible) || (sum.opcode != Opcode::kAdd && sum.opcode != Opcode::kSub)) return nullptr;
  if (is_half(sum.type) && sum.opcode == Opcode::kSub) return nullptr;  // Half operands cannot be negated.
  const Inst* product = definitions.of(sum.src[side], Opcode::kMul);
  const bool suits = product != nullptr && product->type == sum.type && product->flags == (sum.flags & ~uint32_t{kSat});
  return suits ? product : nullptr;
}

}  // namespace

void fuse_multiply_add(Function& function) {
  const Definitions definitions(function);
  std::vector<uint32_t> fusable_uses(function.values.size());
  for (const Block& block : function.blocks) {
    for (const Inst& inst : block.code) {
      for (size_t side = 0; side < 2; ++side) {
        if (fusable_product(definitions, inst, side) != nullptr && inst.src[0] != inst.src[1])
          ++fusable_uses[inst.src[side][0].id];
      }
    }
  }
  for (Block& block : function.blocks) {
    for (Inst& inst : block.code) {
      for (size_t side = 0; side < 2; ++side) {
        const Inst* product = fusable_product(definitions, inst, side);
        if (product == nullptr || fusable_uses[inst.src[side][0].id] != definitions.uses(inst.src[side][0])) continue;
        const bool subtracts = inst.opcode == Opcode::kSub;
        inst.become({.opcode = Opcode::kFma, .type = inst.type, .flags = inst.flags & ~kContractible},
                    {product->src[0].negated(subtracts && side == 1), product->src[1],
                     inst.src[1 - side].negated(subtracts && side == 0)});
      }
    }
  }
  for (Block& block : function.blocks) {
    for (Inst& inst : block.code) inst.flags &= ~kContractible;
  }
}

}  // namespace heddle::isa::ir
