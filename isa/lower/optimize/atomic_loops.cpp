// Shared memory adds only 32-bit integers. Any other sum is a loop: load, add, and swap if nothing came between.
#include <algorithm>
#include <utility>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/optimize/passes.h"

namespace heddle::isa::ir {
namespace {

bool needs_loop(const Inst& inst) {
  const bool whole_words = inst.type == Type::kF32 || inst.type == Type::kF64 || inst.type == Type::kU64;
  return inst.opcode == Opcode::kAtomic && inst.space == Space::kShared && inst.is(AtomicOp::kAdd) && whole_words &&
         inst.src[1].size == words_of(inst.type) && !inst.guard.present() && !inst.has(kAcquire);
}

void fill_loop(Function& function, Code& code, const Inst& atomic, const Target& target) {
  Builder builder(function, code, code.end(), atomic.origin);
  const unsigned words = atomic.src[1].size;
  const Operand old = atomic.dst[0].present() ? atomic.dst[0] : function.new_values(words);
  Form access = atomic.form();
  access.type = bits_type(words);
  access.opcode = Opcode::kLoad;
  builder.emit(access, old, {atomic.src[0]});
  const Operand sum = builder.compute({Opcode::kAdd, atomic.type}, words, {old, atomic.src[1]});
  access.opcode = Opcode::kAtomic;
  access.mode = mode_of(AtomicOp::kCas);
  if (target.compute_capability >= 50) access.flags |= kOnePerBank;
  const Operand found = builder.compute(access, words, {atomic.src[0], old, sum});
  const Word failed = builder.test(comparison(Comparison::kNe, words == 1 ? Type::kU32 : Type::kU64), {found, old});
  builder.emit({Opcode::kBranch}, {}, {}).guard = failed;
}

/// What follows the atomic moves to a new block, the function's last.
void make_loop(Function& function, BlockId index, Code::iterator atomic, const Target& target) {
  const BlockId loop = function.new_block(function.blocks[index].position);
  const BlockId rest = function.new_block(function.blocks[index].position);
  Block& block = function.blocks[index];
  Block& after = function.blocks[rest];
  after.code.splice(after.code.end(), block.code, std::next(atomic), block.code.end());
  after.successors = std::exchange(block.successors, {loop});
  for (const BlockId next : after.successors) function.blocks[next].redirect_phis(index, rest);
  fill_loop(function, function.blocks[loop].code, *atomic, target);
  function.blocks[loop].successors = {loop, rest};
  Builder(function, block.code, atomic).emit({Opcode::kBranch}, {}, {});
  block.code.pop_back();
}

}  // namespace

void loop_shared_sums(Function& function, const Target& target) {
  const size_t blocks = function.blocks.size();
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    Code& code = function.blocks[index].code;
    const auto atomic = std::ranges::find_if(code, needs_loop);
    if (atomic != code.end()) make_loop(function, index, atomic, target);
  }
  if (function.blocks.size() != blocks) tidy(function);
}

}  // namespace heddle::isa::ir
