// Square roots, from the SFU's estimate of their reciprocal and Newton's method.
#include <limits>

#include "isa/lower/expand/sequence.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

class Roots : public Reals {
 public:
  using Reals::Reals;

  /// Of a positive, normal number.
  Operand reciprocal_root(const Operand& a) {
    const Operand first = estimate(kRsqrt, a);
    if (!is_double) return first;
    const Operand error = fused(a.negated(), multiply(first, first), number(1));
    return fused(fused(error, number(0.375), number(0.5)), multiply(first, error), first);
  }

  /// Correctly rounded, where the remainder is normal.
  Operand root(const Operand& a, Rounding rounding) {
    const Operand inverse = reciprocal_root(a);
    const Operand half = is_double
                             ? with_top(inverse, step(kAdd, Type::kU32, {top(inverse), Word::literal(0 - (1U << 20))}))
                             : multiply(inverse, number(0.5));
    const auto corrected = [&](const Operand& guess, Rounding direction) {
      return fused(fused(guess.negated(), guess, a), half, guess, direction);
    };
    const Operand nearest = corrected(multiply(a, inverse), Rounding::kNearestEven);
    return rounding == Rounding::kNearestEven ? nearest : corrected(nearest, rounding);
  }

  /// Whether it is finite, and at least 2^`exponent`.
  Operand is_from(const Operand& a, int exponent) {
    return is_within(top(a), static_cast<uint32_t>(bias + exponent) << exponent_shift, exponent_mask - 1);
  }
  Operand is_positive_and_finite(const Operand& a) {
    return test(Comparison::kGt, type, a, number(0), Combine::kAnd,
                test(Comparison::kLt, type, a, number(std::numeric_limits<double>::infinity())));
  }

  /// A small number's root is found from 2^(2 * lift) times that.
  const int lift = is_double ? 64 : 32;
};

}  // namespace

Expansion expand_root(Sequence sequence, const Inst& inst) {
  const auto rarely = [argument = inst.src[0], form = inst.form()](Sequence rare) {
    Roots roots(rare, form.type);
    const Operand a = roots.flushed(argument, form.flags);
    const Operand lifted = roots.root(roots.multiply(a, roots.number(std::ldexp(1, 2 * roots.lift))), form.rounding);
    const Operand small = roots.multiply(lifted, roots.number(std::ldexp(1, -roots.lift)));
    // Zero, infinity and NaN are their own roots.
    const Operand invalid =
        roots.is_double ? Operand::literal(0xfff8'0000'0000'0000, 2) : Operand::literal(0x7fff'ffff);
    const Operand is_negative = roots.test(Comparison::kLt, form.type, a, roots.number(0));
    const Operand special = roots.select(is_negative, invalid, roots.step(kAdd, form.type, {a, a}));
    return roots.select(roots.is_positive_and_finite(a), small, special);
  };
  Roots quick(sequence.pinned(), inst.type);
  const Operand is_right = quick.is_from(inst.src[0], quick.is_double ? -969 : -101);
  return {quick.root(inst.src[0], inst.rounding), is_right, rarely};
}

Expansion expand_reciprocal_root(Sequence sequence, const Inst& inst) {
  const auto rarely = [a = inst.src[0]](Sequence rare) {
    Roots roots(rare, Type::kF64);
    const Operand lifted = roots.multiply(a, roots.number(std::ldexp(1, 2 * roots.lift)));
    const Operand small = roots.multiply(roots.reciprocal_root(lifted), roots.number(std::ldexp(1, roots.lift)));
    return roots.select(roots.is_positive_and_finite(a), small, roots.estimate(kRsqrt, lifted));
  };
  Roots quick(sequence.pinned(), Type::kF64);
  const Operand is_right = quick.is_from(inst.src[0], 1 - quick.bias);
  return {quick.reciprocal_root(inst.src[0]), is_right, rarely};
}

}  // namespace heddle::isa::ir
