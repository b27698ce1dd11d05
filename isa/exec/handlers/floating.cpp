// Correctly rounded single- and double-precision arithmetic, done by the host's.
#include <cmath>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

template <class Real>
struct Arithmetic {
  static Real add(Real a, Real b) { return a + b; }
  static Real multiply(Real a, Real b) { return a * b; }
  static Real fused(Real a, Real b, Real c) { return std::fma(a, b, c); }
  static Real root(Real a) { return std::sqrt(a); }
  static Real identity(Real a) {
    if constexpr (sizeof(Real) == 8) return quieted(a);
    return a;
  }
};

uint32_t copy_sign32(uint32_t sign, uint32_t value) { return (sign & kSignBit) | (value & ~kSignBit); }
Words copy_sign64(Words sign, Words value) { return {value.low, copy_sign32(sign.high, value.high)}; }

LaneResult extreme_with_flags(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t /*c*/, uint64_t /*d*/) {
  const Type type = instruction.type;
  const double value =
      extreme(instruction, float_operand(instruction, type, 0, a), float_operand(instruction, type, 1, b));
  return {from_double(value, format_of(type))};
}

LaneResult test_class(const Instruction& instruction, uint64_t a, uint64_t /*b*/, uint64_t /*c*/, uint64_t /*d*/) {
  const FloatFormat format = format_of(instruction.type);
  const uint64_t magnitude = a & format.nan();
  const uint64_t infinity = format.largest() + 1;
  const bool subnormal = magnitude != 0 && format.is_subnormal(a);
  const auto result = [](bool holds) { return LaneResult{static_cast<uint64_t>(holds)}; };
  switch (instruction.mode_as<FloatClass>()) {
    case FloatClass::kFinite:
      return result(magnitude < infinity);
    case FloatClass::kInfinite:
      return result(magnitude == infinity);
    case FloatClass::kNumber:
      return result(magnitude <= infinity);
    case FloatClass::kNotANumber:
      return result(magnitude > infinity);
    case FloatClass::kNormal:
      return result(magnitude < infinity && !subnormal);  // PTX counts zero as normal.
    default:
      return result(subnormal);
  }
}

LaneResult scaled_product(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t /*c*/, uint64_t /*d*/) {
  const double product = float_operand(instruction, Type::kF32, 0, a) * float_operand(instruction, Type::kF32, 1, b);
  return {finish_result(std::ldexp(product, instruction.offset), format_of(Type::kF32), instruction,
                        instruction.has(kFtz))};
}

/// The short sequence needs a normal reciprocal, remainder and quotient.
void check_division(Warp& warp, const Op& op, LaneMask lanes) {
  const auto exponent = [&](unsigned source, unsigned lane) {
    return static_cast<int32_t>((*warp.source(op, source))[lane] >> 23 & 0xffU) - 127;
  };
  const LaneMask outside = lanes_where([&](unsigned lane) {
    const int32_t a = exponent(0, lane);
    const int32_t b = exponent(1, lane);
    return std::min({a + 103, 128 - a, b + 126, 125 - b, a - b + 125, 127 - a + b}) <= 0;
  });
  warp.set_predicate(op, 0, outside, lanes);
}

LaneResult picks_first(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t /*c*/, uint64_t /*d*/) {
  const double x = float_operand(instruction, instruction.type, 0, a);
  const double y = float_operand(instruction, instruction.type, 1, b);
  const double chosen = instruction.mode != 0 ? extreme<true>(x, y) : extreme<false>(x, y);
  return {!std::isnan(x) && std::bit_cast<uint64_t>(chosen) == std::bit_cast<uint64_t>(x) ? 1U : 0U,
          std::isnan(x) && std::isnan(y)};
}

/// `kPrecise` is `kFunction` itself where no result can be both inexact and flushed.
template <auto kFunction, auto kPrecise>
Handler decode_rounded(const Decoder& decoder) {
  if constexpr (std::is_same_v<decltype(kFunction), decltype(kPrecise)>) {
    return decoder.vectorised<lanewise_rounded<kFunction>>();
  } else {
    return decoder.vectorised<lanewise_rounded<kFunction, kPrecise>>();
  }
}

/// The operations that kernels spend their time in get handlers without the extras they do not use.
template <auto kFunction, auto kPrecise>
Handler decode_hot(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.has(kFtz) || instruction.has(kSat) || instruction.rounding != Rounding::kNearestEven) {
    return decode_rounded<kFunction, kPrecise>(decoder);
  }
  return signed_handler<kFunction>(decoder);
}

template <class Real>
Handler decode_precision(const Decoder& decoder) {
  using Math = Arithmetic<Real>;
  using Precise = Arithmetic<double>;
  const Instruction& instruction = decoder.instruction;
  switch (instruction.opcode) {
    case Opcode::kSub:
      decoder.op.negated ^= 2U;
      [[fallthrough]];
    case Opcode::kAdd:
      return decode_hot<Math::add, Math::add>(decoder);
    case Opcode::kMul:
      return decode_hot<Math::multiply, Precise::multiply>(decoder);
    case Opcode::kFma:
      return decode_hot<Math::fused, Precise::fused>(decoder);
    case Opcode::kSqrt:
      if (sizeof(Real) != 4 || !instruction.has(kApprox)) return nullptr;
      return vector_handler<Arithmetic<float>::root, Extras::kFlags>(decoder);
    case Opcode::kAbs:
      decoder.op.absolute = 1;
      decoder.op.negated = 0;
      return vector_handler<Math::identity, Extras::kFlags>(decoder);
    case Opcode::kNeg:
      decoder.op.negated ^= 1U;
      return vector_handler<Math::identity, Extras::kFlags>(decoder);
    case Opcode::kMin:
    case Opcode::kMax:
      if (instruction.has(kPropagateNan) || instruction.has(kXorSignAbs)) return scalar_handler<extreme_with_flags>;
      return instruction.opcode == Opcode::kMax ? vector_handler<extreme<true, Real>, Extras::kFlags>(decoder)
                                                : vector_handler<extreme<false, Real>, Extras::kFlags>(decoder);
    case Opcode::kScaledMul:
      return scalar_handler<scaled_product>;
    case Opcode::kCheckDivision:
      return decoder.vectorised<check_division>();
    case Opcode::kPicksFirst:
      return scalar_handler<picks_first>;
    case Opcode::kCopysign:
      return sizeof(Real) == 4 ? lanewise<copy_sign32> : lanewise<copy_sign64>;
    case Opcode::kTestp:
      return scalar_handler<test_class>;
    default:
      return nullptr;
  }
}

}  // namespace

Handler decode_float(const Decoder& decoder) {
  if (decoder.instruction.type == Type::kF32) return decode_precision<float>(decoder);
  if (decoder.instruction.type == Type::kF64) return decode_precision<double>(decoder);
  return nullptr;
}

}  // namespace heddle::isa
