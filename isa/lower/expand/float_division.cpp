// Correctly rounded quotients and reciprocals from fused multiply-adds. The short sequence rests on a theorem of
// Brisebarre, Muller and Raina (IEEE Transactions on Computers, 2004): given the correctly rounded reciprocal, one
// correction by the remainder gives the correctly rounded quotient.
#include "isa/lower/expand/sequence.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;
using Rounding::kDown;
using Rounding::kNearestEven;
using Rounding::kUp;

class Division : public Reals {
 public:
  using Reals::Reals;

  /// Rounded to nearest, where it and `b` are normal.
  Operand reciprocal(const Operand& b) {
    // With a low word of 0, a divisor of all ones would end in a tie, and one step short.
    Operand inverse = estimate(kRcp, b, Word::literal(1));
    if (is_double) {
      const Operand error = fused(b.negated(), inverse, number(1));
      inverse = fused(inverse, fused(error, error, error), inverse);
    }
    return fused(inverse, fused(b.negated(), inverse, number(1)), inverse);
  }

  /// Where the quotient and the remainders are normal too.
  Operand quotient(const Operand& a, const Operand& b, const Operand& inverse) {
    return corrected(multiply(a, inverse), a, b, inverse, kNearestEven);
  }
  /// From the nearest quotient. The remainder is exact, and its sign says on which side the true one lies.
  Operand rounded(const Operand& nearest, const Operand& a, const Operand& b, const Operand& inverse,
                  Rounding rounding) {
    return rounding == kNearestEven ? nearest : corrected(nearest, a, b, inverse, rounding);
  }

  /// Whether quotient() was right.
  Operand is_in_range(const Operand& a, const Operand& b, const Operand& result) {
    if (!is_double) return test({kCheckDivision, type}, {a, b}).negated();
    // Read as floats, top words keep their order, and those of the largest doubles are NaN.
    constexpr uint32_t kLeastDividend = (1023 - 969) << 20;
    const Operand both = step(kFma, Type::kF32, {kZero, top(b), top(result)});
    const Operand is_large_enough =
        test(Comparison::kGeu, Type::kF32, magnitude(top(a)), Word::literal(kLeastDividend));
    return test(Comparison::kGt, Type::kF32, magnitude(both), Word::literal(1U << 20), Combine::kAnd, is_large_enough);
  }

  /// Divides the significands, and then scales the result with a single rounding.
  Operand any_quotient(const Operand& dividend, const Operand& divisor, const Form& form) {
    const Parts a = split(flushed(dividend, form.flags));
    const Parts b = split(flushed(divisor, form.flags));
    const Operand inverse = reciprocal(b.significand);
    const Operand nearest = quotient(a.significand, b.significand, inverse);
    const Operand scale = step(kSub, Type::kU32, {a.exponent, b.exponent});
    const Operand significand = form.rounding == kNearestEven && !form.has(kFtz)
                                    ? fit_for_second_rounding(nearest, a.significand, b.significand, inverse, scale)
                                    : rounded(nearest, a.significand, b.significand, inverse, form.rounding);
    const Operand ordinary = scaled(significand, scale, form);

    // Zero and infinity are each other's reciprocals, and a product has the right result for all of these.
    const Operand swapped = with_top(b.whole, step(kXor, Type::kB32, {top(b.whole), Word::literal(exponent_mask)}));
    const Operand b_inverse = select(test(Comparison::kNan, type, b.whole, b.whole), b.whole, swapped);
    Operand factor = select(b.is_ordinary, b.significand, b_inverse);
    // Of two NaNs, silicon keeps the dividend's payload.
    if (is_double) factor = select(test(Comparison::kNan, type, a.whole, a.whole), a.whole, factor);
    const Operand special = multiply(select(a.is_ordinary, a.significand, a.whole), factor);
    return select(test({kAnd, Type::kPred}, {a.is_ordinary, b.is_ordinary}), ordinary, special);
  }

 private:
  struct Parts {
    Operand whole;        ///< As it was, unless it is ordinary.
    Operand significand;  ///< From 1 to 2, with the sign.
    Operand exponent;     ///< With the bias.
    Operand is_ordinary;  ///< Not zero, infinite or NaN.
  };

  Operand corrected(const Operand& guess, const Operand& a, const Operand& b, const Operand& inverse,
                    Rounding rounding) {
    return fused(fused(b.negated(), guess, a), inverse, guess, rounding);
  }
  Operand exponent_of(const Operand& value) {
    return step(kShr, Type::kU32,
                {step(kAnd, Type::kB32, {top(value), Word::literal(exponent_mask)}), Word::literal(exponent_shift)});
  }

  Parts split(const Operand& value) {
    constexpr int kLift = 64;
    const Operand is_small = is_subnormal(value);
    const Operand whole = multiply(value, select(is_small, number(std::ldexp(1, kLift)), number(1)));
    const Operand field = exponent_of(whole);
    const Operand fraction = step(kAnd, Type::kB32, {top(whole), Word::literal(~exponent_mask)});
    return {whole, with_top(whole, step(kOr, Type::kB32, {fraction, top(number(1))})),
            step(kSub, Type::kU32, {field, select(is_small, Word::literal(kLift), kZero)}),
            is_within(field, 1, 2 * bias)};
  }

  /// A subnormal result is rounded again, which goes wrong only from exactly half way. Of the two floats around an
  /// inexact quotient, the odd one is never there if two bits or more will be lost, and the even one if just one will.
  Operand fit_for_second_rounding(const Operand& nearest, const Operand& a, const Operand& b, const Operand& inverse,
                                  const Operand& scale) {
    const Operand below = corrected(nearest, a, b, inverse, kDown);
    const Operand above = corrected(nearest, a, b, inverse, kUp);
    const Operand field = step(kAdd, Type::kU32, {exponent_of(nearest), scale});
    const Operand is_odd =
        test(Comparison::kNe, Type::kU32, step(kAnd, Type::kB32, {below[0], Word::literal(1)}), kZero);
    const Operand takes_below = test(Comparison::kEq, Type::kU32, field, kZero, Combine::kXor, is_odd);
    return select(test(Comparison::kGt, Type::kS32, field, kZero), nearest, select(takes_below, below, above));
  }

  /// `value` * 2^`scale` in two products, of which the first is exact.
  Operand scaled(const Operand& value, const Operand& scale, const Form& form) {
    const int reach = 3 * bias / 2;  // Beyond that all results overflow or vanish alike.
    const Operand bounded =
        step(kMax, Type::kS32, {step(kMin, Type::kS32, {scale, Word::literal(reach)}), Word::literal(-reach)});
    const Operand half = step(kShr, Type::kS32, {bounded, Word::literal(1)});
    const auto power = [&](const Operand& exponent) {
      const Operand field = step(kShl, Type::kU32, {exponent, Word::literal(exponent_shift)});
      return with_top(number(1), step(kAdd, Type::kU32, {field, top(number(1))}));
    };
    const Operand partly = multiply(value, power(half));
    return multiply(partly, power(step(kSub, Type::kU32, {bounded, half})), is_double ? 0 : form.flags & kFtz,
                    form.rounding);
  }
};

}  // namespace

Expansion expand_float_division(Sequence sequence, const Inst& inst) {
  Division quick(sequence.pinned(), inst.type);
  const bool divides = inst.opcode == kDiv;
  const Operand a = divides ? inst.src[0] : quick.number(1);
  const Operand b = inst.src[divides ? 1 : 0];
  const Operand inverse = quick.reciprocal(b);
  const Operand nearest = divides ? quick.quotient(a, b, inverse) : inverse;
  Expansion expansion{quick.rounded(nearest, a, b, inverse, inst.rounding)};
  if (divides) {
    expansion.is_right = quick.is_in_range(a, b, nearest);
  } else {
    const uint32_t binade = 2U << quick.exponent_shift;  // Once the sign has been shifted out.
    const Operand unsigned_top = quick.step(kShl, Type::kU32, {Reals::top(b), Word::literal(1)});
    expansion.is_right = quick.is_within(unsigned_top, binade, (2 * quick.bias - 1) * binade - 1);
  }
  expansion.rarely = [a, b, form = inst.form()](Sequence rare) {
    return Division(rare, form.type).any_quotient(a, b, form);
  };
  return expansion;
}

}  // namespace heddle::isa::ir
