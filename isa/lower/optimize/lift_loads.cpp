// Maths functions and divisions branch around their rare cases. The scheduler stops at a branch, and ptxas does not.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

constexpr size_t kMostBlocksBetween = 16;
constexpr unsigned kMostLiftedWords = 8;

bool only_computes(const Block& block) {
  return block.terminator().opcode == Opcode::kBranch &&
         std::all_of(block.code.begin(), std::prev(block.code.end()), is_pure);
}

/// The blocks after `fork`, if every way from it comes to `join`, with no loop and nothing but arithmetic on the way.
std::optional<std::set<BlockId>> arithmetic_between(const Function& function, BlockId fork, BlockId join) {
  std::set<BlockId> between;
  for (std::vector<BlockId> open{fork}; !open.empty();) {
    const BlockId from = open.back();
    open.pop_back();
    for (const BlockId next : function.blocks[from].successors) {
      if (next <= from || next > join) return std::nullopt;
      if (next == join || !between.insert(next).second) continue;
      if (between.size() > kMostBlocksBetween || !only_computes(function.blocks[next])) return std::nullopt;
      open.push_back(next);
    }
  }
  return between;
}

class Lifter {
 public:
  Lifter(Code& from, Code& to) : from_(from), to_(to) {}

  void keep_below(const Block& block, bool with_code) {
    for (const Phi& phi : block.phis) late_.insert(phi.result);
    if (!with_code) return;
    for (const Inst& inst : block.code) keep_below(inst);
  }

  void lift_leading_loads() {
    unsigned words = 0;
    for (auto next = from_.begin(); words < kMostLiftedWords;) {
      const auto inst = next++;
      const bool is_plain_load = inst->opcode == Opcode::kLoad && !inst->has(kStrong | kAcquire | kPinned);
      if (!is_plain_load && !is_pure(*inst)) return;
      bool waits = false;
      for_each_use(*inst, [&](Word word) { waits = waits || late_.contains(word.id); });
      if (!waits && is_pure(*inst)) {
        for_each_definition(*inst, [&](Word word) { liftable_.emplace(word.id, inst); });
      } else if (!waits && inst->space == Space::kGlobal) {
        words += inst->dst[0].size;
        lift(inst);
      } else {
        keep_below(*inst);
      }
    }
  }

 private:
  void keep_below(const Inst& inst) {
    for_each_definition(inst, [&](Word word) { late_.insert(word.id); });
  }

  void lift(Code::iterator inst) {
    for_each_definition(*inst, [&](Word word) { liftable_.erase(word.id); });
    for_each_use(*inst, [&](Word word) {
      if (const auto source = liftable_.find(word.id); source != liftable_.end()) lift(source->second);
    });
    to_.splice(std::prev(to_.end()), from_, inst);
  }

  Code& from_;
  Code& to_;
  std::set<ValueId> late_;                                ///< Not known at the fork.
  std::unordered_map<ValueId, Code::iterator> liftable_;  ///< Could be, if a load needs it.
};

}  // namespace

void lift_loads(Function& function) {
  const Dominators dominators(function);
  for (auto join = static_cast<BlockId>(function.blocks.size()); join-- > 1;) {
    const std::vector<BlockId>& predecessors = function.blocks[join].predecessors;
    if (predecessors.size() < 2 || std::ranges::max(predecessors) >= join) continue;
    const BlockId fork = dominators.parent(join);
    const auto between = arithmetic_between(function, fork, join);
    if (!between) continue;
    Lifter lifter(function.blocks[join].code, function.blocks[fork].code);
    lifter.keep_below(function.blocks[join], false);
    for (const BlockId block : *between) lifter.keep_below(function.blocks[block], true);
    lifter.lift_leading_loads();
  }
}

}  // namespace heddle::isa::ir
