#include "isa/lower/ir/cfg.h"

#include <algorithm>
#include <utility>

namespace heddle::isa::ir {
namespace {

Graph successors_of(const Function& function) {
  Graph graph;
  graph.reserve(function.blocks.size());
  for (const Block& block : function.blocks) graph.push_back(block.successors);
  return graph;
}

}  // namespace

std::vector<uint32_t> reverse_postorder(const Graph& successors) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(successors.size());
  std::vector<std::pair<uint32_t, size_t>> path{{0, successors[0].size()}};
  seen[0] = true;
  while (!path.empty()) {
    auto& [node, unvisited] = path.back();
    if (unvisited == 0) {
      order.push_back(node);
      path.pop_back();
    } else if (const uint32_t next = successors[node][--unvisited]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, successors[next].size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

// Cooper, Harvey and Kennedy's iteration, on ranks in reverse postorder.
std::vector<uint32_t> immediate_dominators(const Graph& successors) {
  const std::vector<uint32_t> order = reverse_postorder(successors);
  std::vector<uint32_t> rank(successors.size(), kNone);
  for (uint32_t index = 0; index < order.size(); ++index) rank[order[index]] = index;
  // Latest first, which keeps the climbs short where many branches lead to one block.
  Graph predecessors(order.size());
  for (size_t index = order.size(); index-- > 0;) {
    for (const uint32_t next : successors[order[index]])
      predecessors[rank[next]].push_back(static_cast<uint32_t>(index));
  }
  std::vector<uint32_t> parent(order.size(), kNone);
  parent[0] = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t node = 1; node < order.size(); ++node) {
      uint32_t common = kNone;
      for (uint32_t other : predecessors[node]) {
        if (parent[other] == kNone) continue;
        if (common == kNone) common = other;
        while (common != other) {
          uint32_t& deeper = common > other ? common : other;
          deeper = parent[deeper];
        }
      }
      changed |= std::exchange(parent[node], common) != common;
    }
  }
  std::vector<uint32_t> dominators(successors.size(), kNone);
  for (size_t node = 1; node < order.size(); ++node) dominators[order[node]] = order[parent[node]];
  return dominators;
}

void tidy(Function& function) {
  for (Block& block : function.blocks) {
    if (block.successors.size() == 2 && block.successors[0] == block.successors[1] && block.is_conditional()) {
      block.terminator().guard = {};
      block.successors.pop_back();
    }
  }
  Graph graph = successors_of(function);
  for (auto& successors : graph) {
    std::ranges::sort(successors, {}, [&](BlockId block) { return std::pair(function.blocks[block].position, block); });
  }
  const std::vector<BlockId> order = reverse_postorder(graph);
  std::vector<BlockId> renamed(graph.size(), kNone);
  for (BlockId index = 0; index < order.size(); ++index) renamed[order[index]] = index;
  std::vector<Block>& blocks = function.blocks;
  if (order.size() != blocks.size() || !std::ranges::is_sorted(order)) {
    std::vector<Block> reordered;
    reordered.reserve(order.size());
    for (const BlockId block : order) reordered.push_back(std::move(blocks[block]));
    blocks = std::move(reordered);
  }
  for (Block& block : blocks) block.predecessors.clear();
  for (BlockId block = 0; block < blocks.size(); ++block) {
    for (BlockId& successor : blocks[block].successors) {
      successor = renamed[successor];
      blocks[successor].predecessors.push_back(block);
    }
  }
  for (Block& block : blocks) {
    for (Phi& phi : block.phis) {
      for (Phi::Input& input : phi.inputs) input.from = renamed[input.from];
      std::erase_if(phi.inputs, [&](const Phi::Input& input) {
        return !std::ranges::binary_search(block.predecessors, input.from);
      });
    }
  }
}

BlockId split_edge(Function& function, BlockId from, size_t successor_index) {
  const BlockId to = function.blocks[from].successors[successor_index];
  const BlockId middle = function.new_block(function.blocks[to > from ? to : from].position);
  Block& block = function.blocks[middle];
  Builder(function, block.code, block.code.end(), function.blocks[from].terminator().origin)
      .emit({Opcode::kBranch}, {}, {});
  block.successors = {to};
  block.predecessors = {from};
  function.blocks[from].successors[successor_index] = middle;
  function.blocks[to].redirect_phis(from, middle);
  return middle;
}

bool only_exits(const Block& block) { return block.code.size() == 1 && block.terminator().opcode == Opcode::kExit; }

Dominators::Dominators(const Function& function) : parents_(immediate_dominators(successors_of(function))) {
  const size_t count = parents_.size();
  sizes_.assign(count, 1);
  depths_.resize(count);
  ranks_.resize(count);
  preorder_.resize(count);
  for (size_t block = count; block-- > 1;) sizes_[parents_[block]] += sizes_[block];
  std::vector<uint32_t> ranked(count, 1);  // How much of each subtree has been given ranks.
  for (BlockId block = 1; block < count; ++block) {
    const BlockId parent = parents_[block];
    depths_[block] = depths_[parent] + 1;
    ranks_[block] = ranks_[parent] + ranked[parent];
    ranked[parent] += sizes_[block];
    preorder_[ranks_[block]] = block;
  }
}

Loops::Loops(const Function& function) : innermost_(function.blocks.size(), kNone) {
  std::optional<Dominators> dominators;
  std::vector<uint32_t> last_seen_by(function.blocks.size(), kNone);
  for (auto header = static_cast<BlockId>(function.blocks.size()); header-- > 0;) {
    std::vector<BlockId> pending;
    for (const BlockId latch : function.blocks[header].predecessors) {
      if (latch < header) continue;
      if (!dominators) dominators.emplace(function);
      if (dominators->dominates(header, latch)) pending.push_back(latch);
    }
    if (pending.empty()) continue;
    const auto index = static_cast<uint32_t>(loops_.size());
    loops_.push_back({.header = header, .blocks = {header}});
    innermost_[header] = last_seen_by[header] = index;
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      const uint32_t inner = std::exchange(last_seen_by[block], index);
      if (inner == index) continue;
      (inner == kNone ? innermost_[block] : loops_[inner].parent) = index;
      loops_[index].blocks.push_back(block);
      const auto& predecessors = function.blocks[block].predecessors;
      pending.insert(pending.end(), predecessors.begin(), predecessors.end());
    }
    std::ranges::sort(loops_[index].blocks);
  }
  for (size_t index = loops_.size(); index-- > 0;) {
    if (loops_[index].parent != kNone) loops_[index].depth = loops_[loops_[index].parent].depth + 1;
  }
}

uint32_t Loops::depth(BlockId block) const { return innermost_[block] == kNone ? 0 : loops_[innermost_[block]].depth; }

bool Loops::contains(const Loop& loop, BlockId block) { return std::ranges::binary_search(loop.blocks, block); }

BlockId Loops::preheader(const Function& function, const Loop& loop) {
  BlockId found = kNone;
  for (const BlockId block : function.blocks[loop.header].predecessors) {
    if (contains(loop, block)) continue;
    if (found != kNone || function.blocks[block].successors.size() != 1) return kNone;
    found = block;
  }
  return found;
}

void add_preheaders(Function& function) {
  const Loops loops(function);
  const size_t count = function.blocks.size();
  for (const Loop& loop : loops.all()) {
    if (Loops::preheader(function, loop) != kNone) continue;
    const BlockId added = function.new_block(function.blocks[loop.header].position);
    Block& header = function.blocks[loop.header];
    Block& preheader = function.blocks[added];
    Builder(function, preheader.code, preheader.code.end(), header.code.front().origin).emit({Opcode::kBranch}, {}, {});
    preheader.successors = {loop.header};
    const auto is_outside = [&](const Phi::Input& input) { return !Loops::contains(loop, input.from); };
    for (const BlockId block : header.predecessors) {
      if (!Loops::contains(loop, block)) std::ranges::replace(function.blocks[block].successors, loop.header, added);
    }
    for (Phi& phi : header.phis) {
      Phi entry;
      std::ranges::copy_if(phi.inputs, std::back_inserter(entry.inputs), is_outside);
      std::erase_if(phi.inputs, is_outside);
      Word word = entry.inputs[0].word;
      if (entry.inputs.size() > 1) {
        word = function.new_value(function.values[phi.result]);
        entry.result = word.id;
        preheader.phis.push_back(std::move(entry));
      }
      phi.inputs.push_back({added, word});
    }
  }
  if (function.blocks.size() != count) tidy(function);
}

}  // namespace heddle::isa::ir
