// Instructions that real kernels run, but whose work this machine does not need.
#include <algorithm>
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"

namespace heddle::isa::ir {
namespace {

Inst& add_nop(Builder builder, Pipeline pipeline) {
  Inst& inst = builder.emit({.opcode = Opcode::kNop, .flags = kPinned}, {}, {});
  inst.pipeline = pipeline;
  return inst;
}

void add_copy(Builder builder, Pipeline pipeline, Word to, Word from) {
  builder.emit({.opcode = Opcode::kMov, .type = Type::kB32, .flags = kPinned}, to, {from}).pipeline = pipeline;
}

/// Makes a memory instruction take its address from copies.
void copy_address(Function& function, Code& code, Code::iterator access, Pipeline pipeline) {
  for (Word& half : access->src[0]) {
    const Word original = std::exchange(half, function.new_value());
    add_copy(Builder(function, code, access), pipeline, half, original);
  }
}

/// Two error barriers and an invalidation of L1 follow a fence beyond the block.
void follow_fences(Function& function) {
  for (Block& block : function.blocks) {
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      if (inst->opcode != Opcode::kFence || inst->scope == Scope::kBlock) continue;
      for (int count = 0; count < 3; ++count)
        add_nop(Builder(function, block.code, std::next(inst), inst->origin), Pipeline::kBranch);
    }
  }
}

/// The nearest dominator of `block`, or the block itself, that is in no loop which `other` is not in.
BlockId outside_loops(BlockId block, BlockId other, const Loops& loops, const Dominators& dominators) {
  while (loops.innermost(block) != kNone && !Loops::contains(loops.all()[loops.innermost(block)], other)) {
    block = dominators.parent(loops.all()[loops.innermost(block)].header);
  }
  return block;
}

/// Blocks outside any loop, one of which comes before every access of a space. Global memory has only one.
std::vector<BlockId> first_to_access(const Function& function, Space space, const Loops& loops,
                                     const Dominators& dominators) {
  std::vector<BlockId> found;
  for (const BlockId block : dominators.preorder()) {
    const auto accesses = [&](const Inst& inst) {
      return is_memory(inst.opcode) && std::max(inst.space, Space::kGlobal) == space;
    };
    if ((!found.empty() && dominators.dominates(found.back(), block)) ||
        std::ranges::none_of(function.blocks[block].code, accesses))
      continue;
    found.push_back(outside_loops(block, 0, loops, dominators));
    if (space == Space::kGlobal) break;
  }
  return found;
}

}  // namespace

void add_pointer_copies(Function& function) {
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    Block& block = function.blocks[index];
    if (block.phis.size() < 2 || block.predecessors.back() < index) continue;
    if (!block.no_unroll && block.predecessors.back() == index) continue;
    std::vector<Word> carried;
    for (const Phi& phi : block.phis) carried.push_back(Word::value(phi.result));
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      const Operand address = inst->src[0];
      if (!is_memory(inst->opcode) || address.size != 2 || std::erase(carried, address[0]) == 0) continue;
      copy_address(function, block.code, inst, Pipeline::kIntegerMultiply);
    }
  }
}

void add_unoptimized_copies(Function& function) {
  for (Block& block : function.blocks) {
    for (auto inst = block.code.begin(); inst != block.code.end();) {
      const auto next = std::next(inst);
      if (is_memory(inst->opcode) && inst->src[0].size == 2) {
        // The address and the descriptor are gathered afresh for each access.
        copy_address(function, block.code, inst, Pipeline::kInteger);
        for (int half = 0; half < 2; ++half) add_nop(Builder(function, block.code, inst), Pipeline::kInteger);
      }
      for_each_definition(*inst, [&](Word& word) {
        if (function.is_predicate(word)) return;
        const Word result = std::exchange(word, function.new_value());
        add_copy(Builder(function, block.code, next, inst->origin), Pipeline::kInteger, result, word);
      });
      inst = next;
    }
  }
}

void add_housekeeping(Function& function, const Target& target) {
  if (target.compute_capability >= 70) follow_fences(function);
  if (!function.is_kernel || target.compute_capability < 20) return;
  const auto at_start_of = [&](BlockId block) {
    return Builder(function, function.blocks[block].code, function.blocks[block].code.begin());
  };
  add_nop(at_start_of(0), Pipeline::kInteger);  // The stack pointer.
  if (!target.uniform_datapath || target.compute_capability < 80) return;

  const Loops loops(function);
  const Dominators dominators(function);
  // The descriptor that global accesses name.
  for (const BlockId block : first_to_access(function, Space::kGlobal, loops, dominators))
    add_nop(at_start_of(block), Pipeline::kUniform);
  if (target.compute_capability < 90) return;
  // The base of this block's part of its cluster's shared memory.
  for (const BlockId block : first_to_access(function, Space::kShared, loops, dominators)) {
    Builder builder = at_start_of(block);
    const Word rank = function.new_value(Bank::kUniform);
    builder.emit(
        {.opcode = Opcode::kSpecial, .type = Type::kU32, .mode = mode_of(SpecialRegister::kCtaidZ), .flags = kPinned},
        rank, {});
    add_nop(builder, Pipeline::kUniform);
    add_copy(builder, Pipeline::kUniform, function.new_value(Bank::kUniform), rank);
  }
}

void add_convergence_barriers(Function& function, const Target& target) {
  const auto diverges = [](const Block& block) { return block.terminator().has(kDivergent); };
  if (target.compute_capability < 70 || std::ranges::none_of(function.blocks, diverges)) return;
  const std::vector<BlockId> joins = find_joins(function);
  const Loops loops(function);
  const Dominators dominators(function);
  std::vector<bool> done(function.blocks.size());
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    const BlockId join = joins[index];
    const bool ends_lanes =
        std::ranges::any_of(block.successors, [&](BlockId next) { return only_exits(function.blocks[next]); });
    if (!diverges(block) || ends_lanes || join == kNone || join == 0 || done[join]) continue;
    done[join] = true;
    Code& opening = function.blocks[outside_loops(dominators.parent(join), join, loops, dominators)].code;
    Code& closing = function.blocks[join].code;
    add_nop(Builder(function, opening, std::prev(opening.end())), Pipeline::kBranch);
    Inst& meeting = add_nop(Builder(function, closing, closing.begin()), Pipeline::kBranch);
    meeting.flags |= kDivergent;
    meeting.mode = 1;  // It takes as long as a jump.
  }
}

}  // namespace heddle::isa::ir
