#include <algorithm>

#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {

void remove_dead_code(Function& function) {
  const Definitions definitions(function);
  std::vector<bool> wanted(function.values.size());
  std::vector<Word> pending;
  const auto want = [&](Word word) {
    if (!word.is_value() || wanted[word.id]) return;
    wanted[word.id] = true;
    pending.push_back(word);
  };
  // Timing-only instructions are there to be run.
  const auto is_root = [](const Inst& inst) { return has_effect(inst) || inst.opcode == Opcode::kTimingOnly; };
  for (const Block& block : function.blocks) {
    for (const Inst& inst : block.code) {
      if (is_root(inst)) for_each_use(inst, want);
    }
  }
  while (!pending.empty()) {
    const Word word = pending.back();
    pending.pop_back();
    if (const Inst* inst = definitions.of(word)) {
      for_each_use(*inst, want);
    } else if (const Phi* phi = definitions.phi_of(word)) {
      for (const Phi::Input& input : phi->inputs) want(input.word);
    }
  }
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, [&](const Phi& phi) { return !wanted[phi.result]; });
    std::erase_if(block.code, [&](Inst& inst) {
      for (Operand& result : inst.dst) {
        if (std::ranges::none_of(result, [&](Word word) { return wanted[word.id]; })) result = {};
      }
      return !is_root(inst) && !inst.dst[0].present() && !inst.dst[1].present();
    });
  }
}

}  // namespace heddle::isa::ir
