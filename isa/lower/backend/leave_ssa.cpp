#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/liveness.h"

namespace heddle::isa::ir {
namespace {

/// Returns the value that stands for each value.
std::vector<ValueId> coalesce_phis(Function& function, const Liveness& liveness, const Loops& loops) {
  struct Wish {
    uint32_t urgency;
    ValueId result, input;
  };
  std::vector<Wish> wishes;
  for (const Block& block : function.blocks) {
    for (const Phi& phi : block.phis) {
      for (const auto& [from, word] : phi.inputs) {
        if (word.is_value()) wishes.push_back({loops.depth(from), phi.result, word.id});
      }
    }
  }
  std::ranges::stable_sort(wishes, std::greater{}, &Wish::urgency);

  std::vector<Ranges> ranges = live_ranges(function, liveness);
  std::vector<ValueId> leaders(function.values.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](ValueId value) {
    while (leaders[value] != value) value = leaders[value] = leaders[leaders[value]];
    return value;
  };
  for (const Wish& wish : wishes) {
    ValueId kept = leader_of(wish.result);
    ValueId merged = leader_of(wish.input);
    if (kept == merged || overlap(ranges[kept], ranges[merged])) continue;
    if (ranges[kept].size() < ranges[merged].size()) std::swap(kept, merged);
    unite(ranges[kept], ranges[merged]);
    leaders[merged] = kept;
    if (function.values[merged] == Bank::kVector) function.values[kept] = Bank::kVector;
  }
  for (ValueId value = 0; value < leaders.size(); ++value) leaders[value] = leader_of(value);
  return leaders;
}

struct Copy {
  ValueId to;
  Word from;
};

/// Emits copies that are meant to happen all at once.
void emit_parallel(Function& function, Builder builder, std::vector<Copy> copies) {
  std::unordered_map<ValueId, unsigned> readers;
  for (const Copy& copy : copies) {
    if (copy.from.is_value()) ++readers[copy.from.id];
  }
  while (!copies.empty()) {
    const size_t emitted = std::erase_if(copies, [&](const Copy& copy) {
      if (readers[copy.to] != 0) return false;
      builder.copy(Word::value(copy.to), copy.from);
      if (copy.from.is_value()) --readers[copy.from.id];
      return true;
    });
    if (emitted != 0) continue;
    // Only cycles are left, so one value is set aside.
    const Word saved = function.new_value(function.values[copies[0].from.id]);
    builder.copy(saved, copies[0].from);
    --readers[copies[0].from.id];
    ++readers[saved.id];
    copies[0].from = saved;
  }
}

class PhiRemover {
 public:
  explicit PhiRemover(Function& function)
      : function_(function),
        liveness_(function),
        loops_(function),
        leaders_(coalesce_phis(function, liveness_, loops_)) {}

  void run() {
    const auto count = static_cast<BlockId>(function_.blocks.size());
    std::vector<std::vector<std::pair<BlockId, Copy>>> outgoing(count);
    for (BlockId index = 0; index < count; ++index) {
      Block& block = function_.blocks[index];
      const auto rename = [&](Word& word) { word.id = leaders_[word.id]; };
      for (Inst& inst : block.code) {
        for_each_use(inst, rename);
        for_each_definition(inst, rename);
      }
      for (Phi& phi : block.phis) {
        for (auto [from, word] : phi.inputs) {
          if (word.is_value()) rename(word);
          outgoing[from].emplace_back(index, Copy{leaders_[phi.result], word});
        }
      }
      block.phis.clear();
    }
    for (BlockId block = 0; block < count; ++block) place_copies(block, outgoing[block]);
    tidy(function_);
  }

 private:
  void place_copies(BlockId from, const std::vector<std::pair<BlockId, Copy>>& outgoing) {
    if (outgoing.empty()) return;
    const std::vector<BlockId> successors = function_.blocks[from].successors;
    for (size_t edge = 0; edge < successors.size(); ++edge) {
      std::vector<Copy> copies;
      std::vector<ValueId> needed;  // By the branch, or on another edge.
      for (const auto& [to, copy] : outgoing) {
        if (to != successors[edge]) {
          needed.insert(needed.end(), {copy.to, copy.from.is_value() ? copy.from.id : copy.to});
        } else if (copy.from != Word::value(copy.to)) {
          copies.push_back(copy);
        }
      }
      if (copies.empty()) continue;
      for_each_use(function_.blocks[from].terminator(), [&](Word word) { needed.push_back(word.id); });
      for (const BlockId other : successors) {
        if (other == successors[edge]) continue;
        for (const ValueId value : liveness_.live_in[other]) needed.push_back(leaders_[value]);
      }
      std::ranges::sort(needed);
      const bool fits_before_branch =
          std::ranges::none_of(copies, [&](const Copy& copy) { return std::ranges::binary_search(needed, copy.to); });
      const bool leaves_loop = successors.size() > 1 && loops_.depth(successors[edge]) < loops_.depth(from);
      const BlockId home = fits_before_branch && !leaves_loop ? from : split_edge(function_, from, edge);
      Code& code = function_.blocks[home].code;
      emit_parallel(function_, Builder(function_, code, std::prev(code.end())), std::move(copies));
    }
  }

  Function& function_;
  Liveness liveness_;
  Loops loops_;
  std::vector<ValueId> leaders_;
};

}  // namespace

void leave_ssa(Function& function) {
  if (std::ranges::any_of(function.blocks, [](const Block& block) { return !block.phis.empty(); }))
    PhiRemover(function).run();
}

void separate_exits(Function& function) {
  const size_t count = function.blocks.size();
  for (BlockId block = 0; block < count; ++block) {
    for (size_t edge = 0; edge < function.blocks[block].successors.size(); ++edge) {
      const BlockId exit = function.blocks[block].successors[edge];
      if (!only_exits(function.blocks[exit]) || function.blocks[exit].predecessors.size() == 1) continue;
      function.blocks[block].successors[edge] = static_cast<BlockId>(function.blocks.size());
      function.blocks.push_back({.code = function.blocks[exit].code, .position = function.blocks[exit].position});
    }
  }
  if (function.blocks.size() != count) tidy(function);
}

}  // namespace heddle::isa::ir
