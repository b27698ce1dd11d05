#include <algorithm>

#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

bool must_run(const Inst& inst) { return has_effect(inst) || inst.opcode == Opcode::kNop; }

/// The low word of its 64-bit result depends only on the low words of its sources.
bool is_narrowable(const Inst& inst) {
  if (inst.dst[0].size != 2 || !is_integer(inst.type) || !is_plain_arithmetic(inst) || inst.has(kHigh)) return false;
  return inst.opcode == Opcode::kAdd || inst.opcode == Opcode::kSub || inst.opcode == Opcode::kNeg ||
         inst.opcode == Opcode::kMul || inst.opcode == Opcode::kMad || inst.opcode == Opcode::kShl;
}

std::vector<bool> find_wanted(Function& function, bool narrowing) {
  const Definitions definitions(function);
  std::vector<bool> wanted(function.values.size());
  std::vector<Word> pending;
  const auto want = [&](Word word) {
    if (!word.is_value() || wanted[word.id]) return;
    wanted[word.id] = true;
    pending.push_back(word);
  };
  for (const Block& block : function.blocks) {
    for (const Inst& inst : block.code) {
      if (must_run(inst)) for_each_use(inst, want);
    }
  }
  while (!pending.empty()) {
    const Word word = pending.back();
    pending.pop_back();
    const Inst* inst = definitions.of(word);
    if (inst == nullptr) {
      for (const Phi::Input& input : definitions.phi_of(word)->inputs) want(input.word);
    } else if (narrowing && word == inst->dst[0][0] && is_narrowable(*inst)) {
      for (const Operand& source : inst->src) want(source[0]);
    } else {
      for_each_use(*inst, want);
    }
  }
  return wanted;
}

void narrow(Inst& inst, const std::vector<bool>& wanted) {
  if (!is_narrowable(inst)) return;
  const Operand result = inst.dst[0];
  if (!wanted[result[1].id]) {
    inst.type = Type::kU32;
    inst.flags = 0;
    inst.dst[0] = result[0];
    for (Operand& source : inst.src) source = source.slice(0, std::min<unsigned>(source.size, 1));
  } else if (!wanted[result[0].id] && inst.opcode == Opcode::kMul && inst.has(kWide)) {
    inst.flags = kHigh;
    inst.dst[0] = result[1];
  }
}

/// Or their registers would be used again, by instructions that must then wait for the fetch.
void drop_last_channels(Operand& texel, const std::vector<bool>& wanted) {
  while (texel.present() && !wanted[texel[texel.size - 1].id]) texel = texel.slice(0, texel.size - 1);
}

void sweep(Function& function, bool narrowing) {
  const std::vector<bool> wanted = find_wanted(function, narrowing);
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, [&](const Phi& phi) { return !wanted[phi.result]; });
    std::erase_if(block.code, [&](Inst& inst) {
      const bool is_kept = must_run(inst);
      if (narrowing) narrow(inst, wanted);
      for (Operand& result : inst.dst) {
        if (std::ranges::none_of(result, [&](Word word) { return wanted[word.id]; })) result = {};
      }
      if (inst.opcode == Opcode::kTexture) drop_last_channels(inst.dst[0], wanted);
      return !is_kept && !inst.dst[0].present() && !inst.dst[1].present();
    });
  }
}

}  // namespace

void remove_dead_code(Function& function) { sweep(function, false); }
void narrow_arithmetic(Function& function) { sweep(function, true); }

}  // namespace heddle::isa::ir
