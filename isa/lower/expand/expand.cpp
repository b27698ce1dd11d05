// Finds the PTX instructions that hardware lacks, and puts their sequences in their place.
#include <utility>

#include "isa/lower/backend/passes.h"
#include "isa/lower/expand/sequence.h"
#include "isa/lower/ir/cfg.h"
#include "isa/lower/optimize/fold.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

Operand count_bits(Sequence sequence, const Inst& inst) {
  const Operand& a = inst.src[0];
  const auto of_word = [&](Word word) { return sequence.step(inst.opcode, Type::kB32, {word}); };
  if (inst.opcode == kClz) {
    Operand word = a[0];
    Operand top_place = Word::literal(31);
    if (a.size == 2) {
      const Operand is_high = sequence.test(Comparison::kNe, Type::kU32, a[1], kZero);
      word = sequence.select(is_high, a[1], a[0]);
      top_place = sequence.select(is_high, top_place, Word::literal(63));
    }
    return sequence.step(kSub, Type::kU32, {top_place, sequence.step(kBfind, Type::kU32, {word})});
  }
  if (a.size == 1) return {};
  const Word low = of_word(a[0])[0];
  const Word high = of_word(a[1])[0];
  return inst.opcode == kPopc ? sequence.step(kAdd, Type::kU32, {low, high}) : Operand(high, low);
}

Operand extract_field(Sequence sequence, const Inst& inst) {
  const auto byte_of = [&](const Operand& value) {
    return sequence.step(kAnd, Type::kB32, {value, Word::literal(0xff)});
  };
  const Operand shifted = sequence.step(kShr, inst.type, {inst.src[0], byte_of(inst.src[1])});
  return sequence.step(kSzext, inst.type, {shifted, byte_of(inst.src[2])});
}

Operand multiply_24_bits(Sequence sequence, const Inst& inst) {
  const auto factor = [&](size_t index) {
    return sequence.step(kSzext, inst.type, {inst.src[index], Word::literal(24)});
  };
  return sequence.step(inst.opcode == kMul24 ? kMul : kMad, inst.type, {factor(0), factor(1), inst.src[2]});
}

Operand expand_integer(Sequence sequence, const Inst& inst, const Target& target) {
  if (inst.opcode == kClz || inst.opcode == kPopc || inst.opcode == kBrev) return count_bits(sequence, inst);
  if (inst.opcode == kBfe && bits_of(inst.type) == 32) return extract_field(sequence, inst);
  const bool lacks_multiplier = (inst.opcode == kMul24 || inst.opcode == kMad24) && target.compute_capability >= 20;
  return lacks_multiplier && inst.flags == 0 ? multiply_24_bits(sequence, inst) : Operand{};
}

Operand choose_double(Function& function, Builder builder, const Inst& inst) {
  const auto [a, b, c, d] = inst.src;
  Inst& test = builder.emit({.opcode = kPicksFirst, .type = Type::kF64, .mode = inst.opcode == kMax},
                            function.new_value(Bank::kPredicate), {a, b});
  test.dst[1] = function.new_value(Bank::kPredicate);
  Sequence sequence(builder);
  const Operand chosen = sequence.select(test.dst[0], a, b);
  const Operand quieted = sequence.step(kOr, Type::kB32, {chosen[1], Word::literal(1U << 19)});
  return {chosen[0], sequence.update(test.dst[1], quieted, chosen[1])[0]};
}

Expansion expansion_of(Function& function, Builder builder, const Inst& inst, const Target& target) {
  const Sequence sequence(builder);
  if (!inst.dst[0].present() || inst.opcode >= kLoad) return {};
  if (is_integer(inst.type)) {
    if (inst.opcode == kDiv || inst.opcode == kRem) return expand_integer_division(sequence, inst);
    return {expand_integer(sequence, inst, target)};
  }
  if (inst.type == Type::kF32 && inst.has(kApprox | kFull))
    return expand_approximation(sequence, inst, target.compute_capability >= 52);
  if (inst.type == Type::kF64 && (inst.opcode == kMin || inst.opcode == kMax))
    return {choose_double(function, builder, inst)};
  if (inst.type == Type::kF64 && inst.opcode == kRsqrt && !inst.has(kFtz))
    return expand_reciprocal_root(sequence, inst);
  if (inst.opcode == kSqrt) return expand_root(sequence, inst);
  const bool is_seed = inst.has(kApprox) && inst.has(kFtz);
  return inst.opcode == kDiv || (inst.opcode == kRcp && !is_seed) ? expand_float_division(sequence, inst) : Expansion{};
}

/// Ends the block at `inst`, with a branch over a new one for the rare lanes. What followed goes to another.
void branch_round_rare_path(Function& function, BlockId index, Code::iterator inst, const Expansion& expansion) {
  const BlockId rare = function.new_block(function.blocks[index].position);
  const BlockId rest = function.new_block(function.blocks[index].position);
  Block& block = function.blocks[index];
  Block& after = function.blocks[rest];
  after.code.splice(after.code.end(), block.code, std::next(inst), block.code.end());
  after.successors = std::exchange(block.successors, {rest, rare});
  for (const BlockId next : after.successors) function.blocks[next].redirect_phis(index, rest);

  Block& side = function.blocks[rare];
  side.is_rare = true;
  side.successors = {rest};
  Builder builder(function, side.code, side.code.end(), inst->origin);
  const Operand other = expansion.rarely(Sequence(builder));
  builder.emit({kBranch}, {}, {});
  for (unsigned word = 0; word < other.size; ++word)
    after.phis.push_back({inst->dst[0][word].id, {{index, expansion.result[word]}, {rare, other[word]}}});
  inst->become({kBranch}, {});
  inst->dst = {};
  inst->guard = expansion.is_right;
}

/// Ampere's consumer parts added a conversion from 32-bit and unsigned 16-bit integers that runs on the integer
/// pipeline.
bool is_quick_conversion(const Inst& inst, const Target& target) {
  return inst.opcode == kCvt && inst.type == Type::kF32 && is_integer(inst.source_type) &&
         (bits_of(inst.source_type) == 32 || inst.source_type == Type::kU16) && inst.rounding <= Rounding::kZero &&
         target.compute_capability >= 86;
}

/// A barrier's result is fetched as a special register is.
void fetch_result(Function& function, Code& code, Code::iterator barrier) {
  const Operand result = barrier->dst[0];
  const bool is_predicate = function.is_predicate(result[0]);
  barrier->dst[0] = function.new_value(is_predicate ? Bank::kPredicate : Bank::kVector);
  Builder(function, code, std::next(barrier), barrier->origin)
      .emit({kMov, is_predicate ? Type::kPred : Type::kB32}, result, {barrier->dst[0]})
      .pipeline = Pipeline::kSpecialRegister;
}

void expand_block(Function& function, BlockId index, const Target& target) {
  // From the end, so that a split moves only what has not moved before. Splits may move the block, but not its code.
  const auto code = [&]() -> Code& { return function.blocks[index].code; };
  std::vector<Code::iterator> original;
  for (auto inst = code().begin(); inst != code().end(); ++inst) original.push_back(inst);
  for (; !original.empty(); original.pop_back()) {
    const Code::iterator inst = original.back();
    if (is_quick_conversion(*inst, target)) inst->pipeline = Pipeline::kInteger;
    if (inst->opcode == kBarrier && inst->dst[0].present()) fetch_result(function, code(), inst);
    const Expansion expansion = expansion_of(function, Builder(function, code(), inst), *inst, target);
    if (expansion.is_right.present()) {
      branch_round_rare_path(function, index, inst, expansion);
    } else if (expansion.result.present()) {
      become_copy(*inst, expansion.result);
    }
  }
}

}  // namespace

void expand_sequences(Function& function, const Target& target) {
  static_assert(std::is_nothrow_move_constructible_v<Block>);
  const size_t blocks = function.blocks.size();
  for (BlockId index = 0; index < blocks; ++index) expand_block(function, index, target);
  if (function.blocks.size() != blocks) tidy(function);
}

}  // namespace heddle::isa::ir
