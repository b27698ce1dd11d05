// The order of the two sides of a branch.
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"

namespace heddle::isa::ir {

void put_taken_sides_last(Function& function) {
  if (function.blocks.size() < 3) return;
  const Loops loops(function);
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    if (!block.is_conditional()) continue;
    const auto is_side = [&](BlockId side) {
      return function.blocks[side].predecessors.size() == 1 && loops.innermost(side) == loops.innermost(index) &&
             !only_exits(function.blocks[side]);
    };
    if (!is_side(block.successors[0]) || !is_side(block.successors[1])) continue;
    uint32_t& taken = function.blocks[block.successors[0]].position;
    uint32_t& other = function.blocks[block.successors[1]].position;
    if (taken < other) std::swap(taken, other);
  }
  tidy(function);
}

}  // namespace heddle::isa::ir
