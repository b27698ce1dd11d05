#include "isa/lower/backend/passes.h"
#include "isa/lower/optimize/fold.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;
constexpr Type kWord = Type::kU32;

/// Rewrites one instruction. What is left of it is a copy of the words that the new ones make.
class Splitter {
 public:
  Splitter(Function& function, Code& code, Code::iterator inst, const Definitions& definitions)
      : function_(function), builder_(function, code, inst), inst_(*inst), definitions_(definitions) {}

  void split() {
    const auto [a, b, c, d] = inst_.src;
    Operand result;
    if (inst_.opcode == kAdd || inst_.opcode == kSub) result = add(inst_.opcode, a, b);
    if (inst_.opcode == kShiftAdd) result = shift_add(a, kWord, c[0].id, b);
    if (inst_.opcode == kMul || inst_.opcode == kMad) {
      if (inst_.dst[1].present() || d.present()) return add_product_with_carry(a, b, c, d);
      result = inst_.has(kHigh) ? multiply_high(a, b) : multiply(a, b, c);
      if (inst_.has(kHigh) && c.present()) result = add(kAdd, result, c);
    }
    if (inst_.opcode == kShl || inst_.opcode == kShr)
      result = b.bits().value_or(64) < 64 ? shift(a, b[0].id) : shift_by(a, b);
    if (inst_.opcode == kMin || inst_.opcode == kMax) {
      result = select(
          a, b,
          builder_.test(comparison(inst_.opcode == kMin ? Comparison::kLt : Comparison::kGt, inst_.type), {a, b}));
    }
    if (inst_.opcode == kAbs) {
      const Operand negative = add(kSub, Operand::literal(0, 2), a);
      result = select(negative, a, builder_.test(comparison(Comparison::kLt, Type::kS32), {a[1], kZero}));
    }
    if (result.present()) become_copy(inst_, result);
  }

 private:
  Word word(Opcode opcode, std::initializer_list<Operand> sources, Type type = kWord) {
    return builder_.compute(opcode, type, sources)[0];
  }

  Operand select(const Operand& a, const Operand& b, Word condition) {
    return {word(kSelp, {a[0], b[0], condition}, Type::kB32), word(kSelp, {a[1], b[1], condition}, Type::kB32)};
  }

  Operand add(Opcode opcode, const Operand& a, const Operand& b) {
    for (const auto& [index, base] : {std::pair(a, b), std::pair(b, a)}) {
      if (opcode == kAdd && extended_from(index, definitions_) == Type::kS32)
        return shift_add(index[0], Type::kS32, 0, base);
    }
    Inst& low = builder_.emit({opcode, kWord}, function_.new_value(), {a[0], b[0]});
    low.dst[1] = function_.new_value(Bank::kPredicate);
    return {low.dst[0][0], word(opcode, {a[1], b[1], low.dst[1]})};
  }

  /// (a << amount) + base. With Type::kS32, `a` is one word, and is extended with its sign.
  Operand shift_add(const Operand& a, Type type, unsigned amount, const Operand& base) {
    Form form{.opcode = kShiftAddCarry, .type = kWord, .mode = static_cast<uint8_t>(amount)};
    Inst& low = builder_.emit(form, function_.new_value(), {a[0], base[0], {}, Word::truth(false)});
    low.dst[1] = function_.new_value(Bank::kPredicate);
    form.type = type;
    form.flags = kHigh;
    return {low.dst[0][0], builder_.compute(form, 1, {a[0], base[1], a.size == 2 ? a[1] : Operand{}, low.dst[1]})[0]};
  }

  Operand multiply(const Operand& a, const Operand& b, const Operand& addend) {
    const Operand low = builder_.compute({.opcode = addend.present() ? kMad : kMul, .type = kWord, .flags = kWide}, 2,
                                         {a[0], b[0], addend});
    if (a[1] == kZero || b[1] == kZero)
      return {low[0], a[1] == kZero ? word(kMad, {a[0], b[1], low[1]}) : word(kMad, {a[1], b[0], low[1]})};
    const Word cross = word(kMad, {a[0], b[1], word(kMul, {a[1], b[0]})});
    return {low[0], word(kAdd, {low[1], cross})};
  }

  Operand multiply_high(const Operand& a, const Operand& b) {
    const Word never = Word::truth(false);
    const auto [middle, middle_carry] = multiply_with_carry(
        a[0], b[1], builder_.compute({.opcode = kMul, .type = kWord, .flags = kWide}, 2, {a[1], b[0]}), never);
    const Word low = builder_.compute({.opcode = kMul, .type = kWord, .flags = kHigh}, 1, {a[0], b[0]})[0];
    Inst& second_word = builder_.emit({kAdd, kWord}, function_.new_value(), {low, middle[0]});
    second_word.dst[1] = function_.new_value(Bank::kPredicate);
    const Operand upper(middle[1], word(kSelp, {Word::literal(1), kZero, middle_carry}, Type::kB32));
    Operand high = multiply_with_carry(a[1], b[1], upper, second_word.dst[1]).first;
    if (!is_signed(inst_.type)) return high;

    // Read as unsigned, a negative factor is 2^64 too much.
    for (const auto& [factor, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (factor[1].is_literal() && factor[1].id >> 31 == 0) continue;
      const Word negative = builder_.test(comparison(Comparison::kLt, Type::kS32), {factor[1], kZero});
      high = select(add(kSub, high, other), high, negative);
    }
    return high;
  }

  /// Returns a * b + addend + carry, and its carry.
  std::pair<Operand, Operand> multiply_with_carry(Word a, Word b, const Operand& addend, const Operand& carry) {
    Inst& sum = builder_.emit({.opcode = kMadCarry, .type = kWord, .flags = kWide}, function_.new_values(2),
                              {a, b, addend, carry});
    sum.dst[1] = function_.new_value(Bank::kPredicate);
    return {sum.dst[0], sum.dst[1]};
  }

  void add_product_with_carry(const Operand& a, const Operand& b, const Operand& addend, const Operand& carry) {
    const Operand product = inst_.has(kHigh) ? multiply_high(a, b) : multiply(a, b, {});
    inst_.become({kAdd, Type::kU64}, {product, addend, carry});
  }

  Operand shift(const Operand& a, unsigned amount) {
    const Word count = Word::literal(amount % 32);
    if (inst_.opcode == kShl) {
      const Word low = word(kShl, {a[0], count});
      return amount >= 32 ? Operand(kZero, low) : Operand(low, word(kShfL, {a[0], a[1], count}, Type::kB32));
    }
    const Type type = is_signed(inst_.type) ? Type::kS32 : kWord;
    const Word high = word(kShr, {a[1], count}, type);
    if (amount < 32) return {word(kShfR, {a[0], a[1], count}, Type::kB32), high};
    return {high, is_signed(type) ? word(kShr, {a[1], Word::literal(31)}, type) : kZero};
  }

  Operand shift_by(const Operand& a, const Operand& count) {
    const bool left = inst_.opcode == kShl;
    const bool with_sign = !left && is_signed(inst_.type);
    const Form across{.opcode = kShfWide,
                      .type = with_sign ? Type::kS64 : Type::kU64,
                      .mode = left,
                      .flags = left ? uint32_t{kHigh} : 0};
    const Word both = builder_.compute(across, 1, {a[0], a[1], count})[0];
    const Word alone = word(inst_.opcode, {a[left ? 0 : 1], count}, with_sign ? Type::kS32 : kWord);
    return left ? Operand(alone, both) : Operand(both, alone);
  }

  Function& function_;
  Builder builder_;
  Inst& inst_;
  const Definitions& definitions_;
};

/// The low words decide where the high ones are equal.
void split_comparison(Function& function, Code& code, Code::iterator inst) {
  const auto [a, b, other, unused] = inst->src;
  const Word low =
      Builder(function, code, inst).test(comparison(static_cast<Comparison>(inst->mode), kWord), {a[0], b[0]});
  Form form = inst->form();
  form.opcode = kSetpExtended;
  form.source_type = is_signed(form.source_type) ? Type::kS32 : kWord;
  inst->become(form, {a[1], b[1], other, low});
}

}  // namespace

void split_wide_arithmetic(Function& function) {
  const Definitions definitions(function);
  for (Block& block : function.blocks) {
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      const bool is_wide = is_integer(inst->type) && bits_of(inst->type) == 64 && inst->dst[0].size == 2;
      if (is_wide && (is_plain_arithmetic(*inst) || inst->opcode == kShiftAdd || inst->opcode == kMad))
        Splitter(function, block.code, inst, definitions).split();
    }
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      if (inst->opcode == kSetp && is_integer(inst->source_type) && bits_of(inst->source_type) == 64)
        split_comparison(function, block.code, inst);
    }
  }
}

}  // namespace heddle::isa::ir
