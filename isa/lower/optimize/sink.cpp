#include <algorithm>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

/// The block that holds every read seen so far of each value. Reads in several blocks make it kScattered.
class Readers {
 public:
  explicit Readers(const Function& function) : blocks_(function.values.size(), kNone) {}

  void add(Word word, BlockId block) {
    if (word.is_value()) blocks_[word.id] = meet(blocks_[word.id], block);
  }

  /// kNone if there is no one block.
  [[nodiscard]] BlockId of_results(const Inst& inst) const {
    BlockId block = kNone;
    for_each_definition(inst, [&](Word word) { block = meet(block, blocks_[word.id]); });
    return block == kScattered ? kNone : block;
  }

 private:
  static constexpr BlockId kScattered = kNone - 1;
  static BlockId meet(BlockId a, BlockId b) { return a == kNone || a == b ? b : b == kNone ? a : kScattered; }

  std::vector<BlockId> blocks_;
};

/// Moving it keeps no more registers busy on the way, and starts no long wait later.
bool is_worth_sinking(const Inst& inst) {
  unsigned words_read = 0;
  for_each_use(inst, [&](Word) { ++words_read; });
  return is_pure(inst) && words_read <= inst.dst[0].size && inst.opcode != Opcode::kSetp;
}

}  // namespace

void sink_computations(Function& function) {
  if (function.blocks.size() == 1) return;
  const Loops loops(function);
  Readers readers(function);
  for (const Block& block : function.blocks) {
    for (const Phi& phi : block.phis) {
      for (const auto& [from, word] : phi.inputs) readers.add(word, from);
    }
  }
  for (auto block = static_cast<BlockId>(function.blocks.size()); block-- > 0;) {
    Code& code = function.blocks[block].code;
    for (auto after = code.end(); after != code.begin();) {
      const auto inst = std::prev(after);
      const BlockId target = readers.of_results(*inst);
      const bool sinks = target != kNone && target > block && loops.innermost(target) == loops.innermost(block) &&
                         is_worth_sinking(*inst);
      for_each_use(*inst, [&](Word word) { readers.add(word, sinks ? target : block); });
      if (sinks) {
        function.blocks[target].code.splice(function.blocks[target].code.begin(), code, inst);
      } else {
        --after;
      }
    }
  }
}

}  // namespace heddle::isa::ir
