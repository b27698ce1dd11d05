#include <algorithm>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

/// Each hoisted word takes a register for the whole loop, so past this many it is cheaper to compute them again.
constexpr unsigned kMaxHoistedWords = 32;

}  // namespace

void hoist_invariants(Function& function) {
  add_preheaders(function);
  const Loops loops(function);
  if (loops.all().empty()) return;
  const Dominators dominators(function);
  Definitions definitions(function);
  for (const Loop& loop : loops.all()) {
    const BlockId preheader = Loops::preheader(function, loop);
    const BlockId latch = function.blocks[loop.header].predecessors.back();
    Code& before = function.blocks[preheader].code;
    unsigned hoisted_words = 0;
    for (const BlockId block : loop.blocks) {
      if (!dominators.dominates(block, latch)) continue;  // It may never run.
      Code& code = function.blocks[block].code;
      for (auto next = code.begin(); next != code.end() && hoisted_words < kMaxHoistedWords;) {
        const auto inst = next++;
        bool is_invariant = is_pure(*inst);
        for_each_use(*inst, [&](Word word) {
          is_invariant = is_invariant && !Loops::contains(loop, definitions.block_of(word));
        });
        if (!is_invariant) continue;
        before.splice(std::prev(before.end()), code, inst);
        definitions.add(*inst, preheader);
        hoisted_words += inst->dst[0].size;
      }
    }
  }
}

}  // namespace heddle::isa::ir
