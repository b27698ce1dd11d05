// If-conversion, with the limits that ptxas 13 was seen to use.
#include <algorithm>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/liveness.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

bool is_global_access(const Inst& inst) { return is_memory(inst.opcode) && inst.space <= Space::kGlobal; }

/// What decides whether the two sides of a branch are worth guarding.
struct Cost {
  size_t instructions = 0;
  size_t global_accesses = 0;
  bool loads_global = false;
  bool waits_for_global = false;

  void add(const Code& code) {
    std::vector<Word> loaded;
    std::for_each(code.begin(), std::prev(code.end()), [&](const Inst& inst) {
      ++instructions;
      for_each_use(inst, [&](Word word) { waits_for_global |= std::ranges::count(loaded, word) != 0; });
      if (!is_global_access(inst)) return;
      ++global_accesses;
      loaded.insert(loaded.end(), inst.dst[0].begin(), inst.dst[0].end());
    });
    loads_global |= !loaded.empty();
  }

  [[nodiscard]] bool is_acceptable(bool diverges, bool has_two_sides) const {
    if (!diverges) return instructions <= (loads_global ? 17U : has_two_sides ? 11U : 6U);
    const size_t weight = instructions + (global_accesses > 1 ? 2 * (global_accesses - 1) : 0);
    return !waits_for_global && weight <= (has_two_sides ? 15U : 8U);
  }
};

constexpr size_t kLongestSide = 17;

class Converter {
 public:
  explicit Converter(Function& function) : function_(function), liveness_(function) {}

  bool convert(BlockId index) {
    Block& block = function_.blocks[index];
    if (!block.is_conditional()) return false;
    const std::vector<BlockId> sides = block.successors;
    const Operand guard = block.terminator().guard;
    const std::array<BlockId, 2> ends{end_of(sides[0], guard[0]), end_of(sides[1], guard[0])};
    const bool has_two_sides = ends[0] != kNone && ends[0] == ends[1];
    if (!has_two_sides && ends[0] != sides[1] && ends[1] != sides[0]) return false;
    const BlockId join = has_two_sides || ends[0] == sides[1] ? ends[0] : ends[1];
    Cost cost;
    for (const BlockId side : sides) {
      if (side != join) cost.add(function_.blocks[side].code);
    }
    if (!cost.is_acceptable(block.terminator().has(kDivergent), has_two_sides)) return false;

    // While the first side runs, the other lanes wait at the start of the second; while the second runs, at the join.
    const size_t first = sides[0] < sides[1] ? 0 : 1;
    if (sides[first] != join) absorb(block, sides[first], guard.negated(first == 1), sides[1 - first]);
    if (sides[1 - first] != join) absorb(block, sides[1 - first], guard.negated(first == 0), join);
    block.terminator().guard = {};
    block.terminator().flags = 0;
    block.successors = {join};
    return true;
  }

 private:
  /// Where a block leads, if it could be guarded. Otherwise kNone.
  [[nodiscard]] BlockId end_of(BlockId side, Word guard) const {
    const Block& block = function_.blocks[side];
    if (block.predecessors.size() != 1 || block.code.size() > kLongestSide + 1 || block.successors.size() != 1 ||
        block.terminator().opcode != Opcode::kBranch) {
      return kNone;
    }
    const bool can_be_guarded = std::all_of(block.code.begin(), std::prev(block.code.end()), [&](const Inst& inst) {
      const Pipeline pipeline = pipeline_of(inst);
      return !inst.guard.present() && !is_collective(inst) && pipeline != Pipeline::kBranch && inst.dst[0][0] != guard && inst.dst[1][0] != guard;
    });
    return can_be_guarded ? block.successors[0] : kNone;
  }

  void absorb(Block& block, BlockId side, const Operand& guard, BlockId others_wait_at) {
    Code& code = function_.blocks[side].code;
    for (auto inst = code.begin(); std::next(inst) != code.end(); ++inst) {
      bool is_wanted = false;
      for_each_definition(*inst, [&](Word word) { is_wanted |= liveness_.is_live_in(others_wait_at, word.id); });
      inst->guard = guard;
      inst->flags = is_wanted ? inst->flags & ~kOverwrites : inst->flags | kOverwrites;
    }
    block.code.splice(std::prev(block.code.end()), code, code.begin(), std::prev(code.end()));
  }

  Function& function_;
  Liveness liveness_;
};

}  // namespace

void convert_branches_to_guards(Function& function) {
  if (function.blocks.size() == 1) return;
  Converter converter(function);
  bool changed = false;
  for (BlockId block = 0; block < function.blocks.size(); ++block) changed |= converter.convert(block);
  if (changed) simplify_control_flow(function);
}

}  // namespace heddle::isa::ir
