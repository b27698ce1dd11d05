// Integer division and remainder, by a reciprocal in fixed point. Dividing by zero gives all ones, as on the H100.
#include <bit>

#include "isa/lower/expand/sequence.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

class Divider : Sequence {
 public:
  Divider(Sequence sequence, unsigned words, bool wants_quotient)
      : Sequence(sequence),
        words_(words),
        bits_(32 * words),
        unsigned_(words == 1 ? Type::kU32 : Type::kU64),
        signed_(words == 1 ? Type::kS32 : Type::kS64),
        wants_quotient_(wants_quotient) {}

  Operand divide(const Operand& a, const Operand& b, bool with_signs) {
    if (b.bits() == 0U) return whole(~uint64_t{0});
    Operand result = with_signs ? divide_magnitudes(magnitude(a), magnitude(b)) : divide_magnitudes(a, b);
    if (with_signs) {
      const Word top = a[words_ - 1];
      const Operand sign = wants_quotient_ ? step(kXor, Type::kB32, {top, b[words_ - 1]}) : top;
      const Operand is_negative = test(Comparison::kLt, Type::kS32, sign, kZero);
      result = update(is_negative, subtract(whole(0), result), result);
    }
    return b.bits() ? result : select(test(Comparison::kEq, unsigned_, b, whole(0)), whole(~uint64_t{0}), result);
  }

 private:
  [[nodiscard]] Operand whole(uint64_t value) const { return Operand::literal(value, words_); }
  Operand add(const Operand& a, const Operand& b) { return step(kAdd, unsigned_, {a, b}); }
  Operand subtract(const Operand& a, const Operand& b) { return step(kSub, unsigned_, {a, b}); }
  Operand high_product(const Operand& a, const Operand& b) { return step(kMul, unsigned_, {a, b}, kHigh); }
  Operand shifted_down(const Operand& a, unsigned count) { return step(kShr, unsigned_, {a, Word::literal(count)}); }

  Operand magnitude(const Operand& value) {
    const std::optional<uint64_t> known = value.bits();
    if (!known) return step(kAbs, signed_, {value});
    return whole(*known >> (bits_ - 1) != 0 ? 0 - *known : *known);
  }

  Operand divide_magnitudes(const Operand& a, const Operand& b) {
    if (const std::optional<uint64_t> divisor = b.bits()) {
      const Operand quotient = divide_by_constant(a, *divisor);
      return wants_quotient_ ? quotient : step(kMad, unsigned_, {quotient, whole(0 - *divisor), a});
    }
    // The estimate is never too large, and at most 2 too small.
    const Operand negative = subtract(whole(0), b);
    Operand quotient = high_product(reciprocal(b, negative), a);
    Operand remainder = words_ == 1 ? step(kMad, unsigned_, {b, subtract(whole(0), quotient), a})  // As ptxas has it.
                                    : step(kMad, unsigned_, {quotient, negative, a});
    for (int correction = 0; correction < 2; ++correction) {
      const Operand is_short = test(Comparison::kGe, unsigned_, remainder, b);
      remainder = update(is_short, subtract(remainder, b), remainder);
      quotient = update(is_short, add(quotient, whole(1)), quotient);
    }
    return wants_quotient_ ? quotient : remainder;
  }

  /// A little under 2^bits / b. A loop that divides by one word finds it once; for two words, ptxas has a call each
  /// time.
  Operand reciprocal(const Operand& b, const Operand& negative) {
    const Operand real = convert(Type::kF32, unsigned_, b, Rounding::kUp, words_ == 2 ? kPinned : 0);
    const Operand estimate = step(kRcp, Type::kF32, {real}, kApprox | kFtz);
    // Scaled through its exponent, and lowered by more than the SFU's error.
    const Operand scaled = step(kAdd, Type::kU32, {estimate, Word::literal((bits_ << 23) - 2)});
    Operand inverse = convert(unsigned_, Type::kF32, scaled, Rounding::kZero, kToIntegral);
    for (unsigned round = 0; round < words_; ++round) {  // Each of Newton's steps doubles the good bits.
      const Operand error = step(kMul, unsigned_, {inverse, negative});
      inverse = words_ == 1 ? step(kMadCarry, unsigned_,
                                   {inverse, error, Operand(kZero, inverse[0]), Word::truth(false)}, kHigh)
                            : step(kMad, unsigned_, {inverse, error, inverse}, kHigh);
    }
    return inverse;
  }

  /// After Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (PLDI 1994).
  Operand divide_by_constant(const Operand& a, uint64_t divisor) {
    const auto shift = static_cast<unsigned>(std::bit_width(divisor - 1));
    if (std::has_single_bit(divisor)) return shifted_down(a, shift);
    const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
    const Operand part = high_product(a, whole(static_cast<uint64_t>((excess << bits_) / divisor) + 1));
    return shifted_down(add(shifted_down(subtract(a, part), 1), part), shift - 1);
  }

  unsigned words_;
  unsigned bits_;
  Type unsigned_;
  Type signed_;
  bool wants_quotient_;
};

}  // namespace

Expansion expand_integer_division(Sequence sequence, const Inst& inst) {
  Divider divider(sequence, words_of(inst.type), inst.opcode == kDiv);
  const bool with_signs = is_signed(inst.type);
  if (bits_of(inst.type) >= 32) return {divider.divide(inst.src[0], inst.src[1], with_signs)};
  const Type word = with_signs ? Type::kS32 : Type::kU32;
  const Operand a = sequence.convert(word, inst.type, inst.src[0]);
  const Operand b = sequence.convert(word, inst.type, inst.src[1]);
  return {sequence.convert(inst.type, word, divider.divide(a, b, with_signs))};
}

}  // namespace heddle::isa::ir
