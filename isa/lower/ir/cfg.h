// The control-flow graph: its order, dominators and loops.
#pragma once

#include <vector>

#include "isa/lower/ir/ir.h"

namespace heddle::isa::ir {

using Graph = std::vector<std::vector<uint32_t>>;

/// The nodes that node 0 reaches. Where the order is free, a node's first successor comes first.
[[nodiscard]] std::vector<uint32_t> reverse_postorder(const Graph& successors);
/// Of each node, with node 0 as the root. kNone for the root and for nodes it does not reach.
[[nodiscard]] std::vector<uint32_t> immediate_dominators(const Graph& successors);

/// Drops unreachable blocks, numbers the rest in reverse postorder, and brings predecessors and phis up to date.
/// Every pass leaves the graph so; an edge to a block that is not later is therefore a back edge.
void tidy(Function& function);
/// Puts an empty block on an edge, and returns it. Follow with tidy().
BlockId split_edge(Function& function, BlockId from, size_t successor_index);
/// It does nothing but end the thread.
[[nodiscard]] bool only_exits(const Block& block);

class Dominators {
 public:
  explicit Dominators(const Function& function);

  [[nodiscard]] BlockId parent(BlockId block) const { return parents_[block]; }
  [[nodiscard]] uint32_t depth(BlockId block) const { return depths_[block]; }
  /// Each block comes directly before those that it dominates.
  [[nodiscard]] const std::vector<BlockId>& preorder() const { return preorder_; }
  [[nodiscard]] bool dominates(BlockId a, BlockId b) const { return ranks_[b] - ranks_[a] < sizes_[a]; }

 private:
  std::vector<BlockId> parents_, preorder_;
  std::vector<uint32_t> depths_, ranks_, sizes_;
};

struct Loop {
  BlockId header = kNone;
  uint32_t parent = kNone;
  uint32_t depth = 1;
  std::vector<BlockId> blocks;  ///< In order, with those of inner loops.
};

/// The natural loops, inner ones first.
class Loops {
 public:
  explicit Loops(const Function& function);

  [[nodiscard]] const std::vector<Loop>& all() const { return loops_; }
  /// An index into all(), or kNone.
  [[nodiscard]] uint32_t innermost(BlockId block) const { return innermost_[block]; }
  [[nodiscard]] uint32_t depth(BlockId block) const;
  [[nodiscard]] static bool contains(const Loop& loop, BlockId block);
  /// The loop's only predecessor outside it, if that leads nowhere else. Otherwise kNone.
  [[nodiscard]] static BlockId preheader(const Function& function, const Loop& loop);

 private:
  std::vector<Loop> loops_;
  std::vector<uint32_t> innermost_;
};

/// Gives every loop a preheader.
void add_preheaders(Function& function);

/// For each block, where lanes that part at its end meet again, or kNone.
[[nodiscard]] std::vector<BlockId> find_joins(const Function& function);

}  // namespace heddle::isa::ir
