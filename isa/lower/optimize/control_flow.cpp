#include <algorithm>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/ssa.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

bool is_jump(const Block& block) { return block.terminator().opcode == Opcode::kBranch && !block.is_conditional(); }
bool only_jumps(const Block& block) { return block.code.size() == 1 && block.phis.empty() && is_jump(block); }

void fold_constant_branch(Block& block) {
  if (block.code.empty()) return;  // Never reached, and never finished.
  Inst& branch = block.terminator();
  if (branch.guard[0].kind == Word::Kind::kTruth) {
    block.successors = {block.successors[(branch.guard[0].id != 0) != branch.guard.negate ? 0 : 1]};
    branch.guard = {};
  } else if (branch.opcode == Opcode::kBranchTable && branch.src[0].bits().value_or(kNone) < block.successors.size()) {
    block.successors = {block.successors[branch.src[0][0].id]};
    branch.become({Opcode::kBranch}, {});
  }
}

/// Goes backwards, so that the edges of later blocks are short already.
void skip_empty_blocks(Function& function) {
  for (auto index = static_cast<BlockId>(function.blocks.size()); index-- > 0;) {
    Block& block = function.blocks[index];
    if (block.terminator().opcode == Opcode::kBranchTable) continue;
    for (BlockId& successor : block.successors) {
      const BlockId skipped = successor;
      if (!only_jumps(function.blocks[skipped])) continue;
      const BlockId next = function.blocks[skipped].successors[0];
      Block& target = function.blocks[next];
      if (!target.phis.empty() && std::ranges::count(block.successors, next) != 0) continue;
      for (Phi& phi : target.phis) phi.inputs.push_back({index, phi.input_from(skipped)});
      target.no_unroll |= function.blocks[skipped].no_unroll;
      successor = next;
    }
    if (is_jump(block) && only_exits(function.blocks[block.successors[0]])) {
      block.terminator() = function.blocks[block.successors[0]].terminator();
      block.successors.clear();
    }
    if (block.successors.size() == 2 && only_exits(function.blocks[block.successors[0]]) &&
        only_exits(function.blocks[block.successors[1]])) {
      block.successors[1] = block.successors[0];
    }
  }
}

void join_straight_runs(Function& function) {
  Substitution substitution;
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    Block& block = function.blocks[index];
    while (!block.code.empty() && is_jump(block) && function.blocks[block.successors[0]].predecessors.size() == 1) {
      const BlockId absorbed = block.successors[0];
      Block& next = function.blocks[absorbed];
      for (const Phi& phi : next.phis) substitution.set(phi.result, phi.inputs[0].word);
      block.code.pop_back();
      block.code.splice(block.code.end(), next.code);
      block.successors = std::move(next.successors);
      block.no_unroll |= next.no_unroll;
      next = {};
      for (const BlockId successor : block.successors) function.blocks[successor].redirect_phis(absorbed, index);
    }
  }
  substitution.apply(function);
}

}  // namespace

void simplify_control_flow(Function& function) {
  if (function.blocks.size() == 1) return;
  std::ranges::for_each(function.blocks, fold_constant_branch);
  tidy(function);
  skip_empty_blocks(function);
  tidy(function);
  join_straight_runs(function);
  tidy(function);
}

}  // namespace heddle::isa::ir
