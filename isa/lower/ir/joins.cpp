// Where divergent lanes meet: the immediate post-dominator, in a graph without side exits.
//
// Lanes that leave the kernel early need not be waited for. If their edges stayed in the graph, one `return` inside
// an `if` would keep all the other lanes apart to the end.
#include <algorithm>
#include <tuple>

#include "isa/lower/ir/cfg.h"

namespace heddle::isa::ir {
namespace {

/// Whether each block is entered by one edge, and dominates everything that follows it, all the way to an exit.
std::vector<bool> find_dead_ends(const Function& function) {
  const Dominators dominators(function);
  // The depth of the highest dominator whose subtree some edge from here leaves.
  std::vector<uint32_t> leaves(function.blocks.size(), kNone);
  std::vector<bool> dead_ends(function.blocks.size());
  for (auto index = static_cast<BlockId>(function.blocks.size()); index-- > 1;) {
    const Block& block = function.blocks[index];
    if (block.terminator().opcode == Opcode::kReturn) leaves[index] = 0;
    for (const BlockId next : block.successors) {
      leaves[index] = std::min(leaves[index], dominators.depth(next) + (dominators.dominates(next, index) ? 1 : 0));
    }
    const auto entries = std::ranges::count_if(block.predecessors, [&](BlockId from) { return from < index; });
    dead_ends[index] = only_exits(block) || (entries == 1 && leaves[index] > dominators.depth(index));
    if (only_exits(block)) leaves[index] = kNone;
    leaves[dominators.parent(index)] = std::min(leaves[dominators.parent(index)], leaves[index]);
  }
  return dead_ends;
}

/// A loop whose every way out is a dead end keeps one of them, where its lanes gather: the last that does any work.
void keep_a_way_out(const Function& function, std::vector<bool>& dead_ends) {
  const Loops loops(function);
  for (const Loop& loop : loops.all()) {
    const auto rank = [&](BlockId block) {
      return std::tuple(!dead_ends[block], !only_exits(function.blocks[block]), function.blocks[block].position);
    };
    BlockId best = kNone;
    for (const BlockId block : loop.blocks) {
      for (const BlockId next : function.blocks[block].successors) {
        if (!Loops::contains(loop, next) && (best == kNone || rank(next) >= rank(best))) best = next;
      }
    }
    if (best != kNone) dead_ends[best] = false;
  }
}

}  // namespace

std::vector<BlockId> find_joins(const Function& function) {
  const std::vector<bool> dead_ends = find_dead_ends(function);
  std::vector<bool> side_exits = dead_ends;
  keep_a_way_out(function, side_exits);

  // The reversed graph, in which node 0 is the end of the function and block b is node b + 1.
  const auto count = static_cast<BlockId>(function.blocks.size());
  Graph reversed(count + 1);
  for (BlockId block = 0; block < count; ++block) {
    const auto& successors = function.blocks[block].successors;
    const bool has_main_path = std::ranges::any_of(successors, [&](BlockId next) { return !side_exits[next]; });
    if (successors.empty()) reversed[0].push_back(block + 1);
    for (const BlockId next : successors) {
      if (!has_main_path || !side_exits[next]) reversed[next + 1].push_back(block + 1);
    }
  }
  // A loop with no way out ends, for this purpose, at its last block.
  std::vector<bool> reached(count + 1);
  for (uint32_t root = count + 1; root > 0; --root) {
    std::vector<uint32_t> pending{root % (count + 1)};
    if (reached[pending[0]]) continue;
    if (pending[0] != 0) reversed[0].push_back(root);
    while (!pending.empty()) {
      const uint32_t node = pending.back();
      pending.pop_back();
      if (reached[node]) continue;
      reached[node] = true;
      pending.insert(pending.end(), reversed[node].begin(), reversed[node].end());
    }
  }
  const std::vector<uint32_t> post_dominators = immediate_dominators(reversed);
  std::vector<BlockId> joins(count);
  for (BlockId block = 0; block < count; ++block) joins[block] = post_dominators[block + 1] - 1;
  return joins;
}

}  // namespace heddle::isa::ir
