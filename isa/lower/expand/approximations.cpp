// NVIDIA's SFU flushes subnormal numbers. So without .ftz, an argument is scaled into its range, and the result back.
#include "isa/lower/expand/sequence.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

class Approximation : public Reals {
 public:
  Approximation(Sequence sequence, const Inst& inst, bool has_root)
      : Reals(sequence, Type::kF32), inst_(inst), lacks_function_(inst.opcode == kSqrt && !has_root) {}

  Operand expand() {
    const Operand& a = inst_.src[0];
    if (inst_.opcode == kDiv) return divide(a, inst_.src[1]);
    // ptxas scales an angle to turns first, which this SFU does itself. The product only flushes it.
    if (inst_.opcode == kSin || inst_.opcode == kCos)
      return step(inst_.opcode, type, {multiply(a, number(1), kFtz | kPinned)}, inst_.flags);
    if (inst_.has(kFtz)) return lacks_function_ ? root(a) : Operand{};
    switch (inst_.opcode) {
      case kRcp: {
        const Operand lift = select(is_subnormal(a), number(kLift), number(1));
        const Operand scale = select(is_huge(a), number(kDrop), lift);
        return multiply(sfu(kRcp, multiply(a, scale)), scale);
      }
      case kSqrt:
        return of_lifted(kMul, 0x1p-12);
      case kRsqrt:
        return of_lifted(kMul, 0x1p12);
      case kLg2:
        return of_lifted(kAdd, -24);
      case kEx2: {
        const Operand is_small = test(Comparison::kLt, type, a, number(1 - bias));
        const Operand result = sfu(kEx2, scaled_if(is_small, a, 0.5));
        return update(is_small, multiply(result, result), result);
      }
      default:
        return {};
    }
  }

 private:
  static constexpr double kLift = 0x1p24;
  static constexpr double kDrop = 0.25;

  Operand sfu(Opcode function, const Operand& value) { return step(function, type, {value}, kApprox | kFtz); }
  /// A product with the argument would be wrong for 0 and infinity.
  Operand root(const Operand& value) { return sfu(kRcp, sfu(kRsqrt, value)); }
  /// Its reciprocal is subnormal.
  Operand is_huge(const Operand& value) { return test(Comparison::kGt, type, magnitude(value), number(0x1p126)); }
  Operand scaled_if(const Operand& condition, const Operand& value, double factor) {
    return update(condition, multiply(value, number(factor), inst_.flags & kFtz), value);
  }

  Operand of_lifted(Opcode way_back, double by) {
    const Operand is_small = is_subnormal(inst_.src[0]);
    const Operand lifted = scaled_if(is_small, inst_.src[0], kLift);
    const Operand result = lacks_function_ ? root(lifted) : sfu(inst_.opcode, lifted);
    return update(is_small, step(way_back, type, {result, number(by)}), result);
  }

  /// Without .full, a huge divisor makes the quotient zero, as PTX says.
  Operand divide(Operand a, Operand b) {
    const auto scale_both = [&](const Operand& condition, double factor) {
      b = scaled_if(condition, b, factor);
      a = scaled_if(condition, a, factor);
    };
    const Operand is_small = inst_.has(kFtz) ? Operand{} : is_subnormal(b);
    if (inst_.has(kFull)) scale_both(is_huge(b), kDrop);
    if (is_small.present()) scale_both(is_small, kLift);
    return multiply(a, sfu(kRcp, b), inst_.flags & kFtz);
  }

  const Inst& inst_;
  bool lacks_function_;
};

}  // namespace

Expansion expand_approximation(Sequence sequence, const Inst& inst, bool has_root) {
  return {Approximation(sequence, inst, has_root).expand()};
}

}  // namespace heddle::isa::ir
