#include "isa/exec/handlers/formats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace heddle::isa {
namespace {

constexpr FloatFormat kDouble = format_of(Type::kF64);

/// Rounds significand * 2^exponent.
uint64_t encode(bool negative, uint64_t significand, int exponent, FloatFormat format, Rounding rounding) {
  const uint64_t sign = negative ? format.sign() : 0;
  if (significand == 0) return sign;
  const int top = exponent + 63 - std::countl_zero(significand);
  const int binade = std::max(top, 1 - format.bias());
  const int dropped = std::min(binade - static_cast<int>(format.mantissa_bits) - exponent, 127);

  // 64 bits of the result above 64 bits of what is lost, whose last bit stands for all that lies lower.
  const Uint128 wide = Uint128{significand} << 64;
  const Uint128 aligned = dropped < 0 ? wide << -dropped : wide >> dropped;
  const auto kept = static_cast<uint64_t>(aligned >> 64);
  const uint64_t lost = static_cast<uint64_t>(aligned) | static_cast<uint64_t>(dropped > 64);
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  const bool away = rounding == (negative ? Rounding::kDown : Rounding::kUp);
  const bool nearest = rounding == Rounding::kNearestEven || rounding == Rounding::kNearestAway;
  const bool tie_goes_up = rounding == Rounding::kNearestAway || (kept & 1U) != 0;
  const bool up = nearest ? lost > kHalf || (lost == kHalf && tie_goes_up) : away && lost != 0;

  // The leading one adds to the exponent field, as does a carry out of the mantissa.
  const uint64_t magnitude = (binade + format.bias() - 1) * format.unit() + kept + static_cast<uint64_t>(up);
  return sign | std::min(magnitude, format.largest() + static_cast<uint64_t>(nearest || away));
}

}  // namespace

// Never inlined: the call is what keeps arithmetic from moving across it.
[[gnu::noinline]] void set_host_rounding(int mode) {
#ifdef __x86_64__
  // fesetround also sets the x87 unit's mode, which takes several times as long.
  constexpr unsigned kDefaultControl = 0x1f80;
  __builtin_ia32_ldmxcsr(kDefaultControl | static_cast<unsigned>(mode) << 3);
  asm volatile("" ::: "memory");
#else
  std::fesetround(mode);
#endif
}

double to_double(uint64_t bits, FloatFormat format) {
  if (format.mantissa_bits == kDouble.mantissa_bits) return std::bit_cast<double>(bits);
  const uint64_t magnitude = bits & format.nan();
  const uint64_t sign = (bits & format.sign()) != 0 ? kDouble.sign() : 0;
  const unsigned widening = kDouble.mantissa_bits - format.mantissa_bits;
  if (magnitude > format.largest()) {
    return std::bit_cast<double>(sign | (kDouble.largest() + 1) | magnitude % format.unit() << widening);
  }
  const uint64_t rebias = kDouble.one() - format.bias() * kDouble.unit();
  if (magnitude >= format.unit()) return std::bit_cast<double>(sign | ((magnitude << widening) + rebias));
  const auto last_place = std::bit_cast<double>(sign | (rebias - (format.mantissa_bits - 1) * kDouble.unit()));
  return static_cast<double>(magnitude) * last_place;
}

uint64_t from_double(double value, FloatFormat format, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (format.mantissa_bits == kDouble.mantissa_bits) return bits;
  if (std::isnan(value)) return format.nan();
  if (std::isinf(value)) return (value < 0 ? format.sign() : 0) | (format.largest() + 1);
  const auto field = static_cast<int>((bits & kDouble.nan()) / kDouble.unit());
  const uint64_t significand = bits % kDouble.unit() + (field != 0 ? kDouble.unit() : 0);
  const int exponent = std::max(field, 1) - kDouble.bias() - static_cast<int>(kDouble.mantissa_bits);
  return encode(std::signbit(value), significand, exponent, format, rounding);
}

uint64_t from_integer(Int128 value, FloatFormat format, Rounding rounding) {
  return encode(value < 0, static_cast<uint64_t>(value < 0 ? -value : value), 0, format, rounding);
}

uint64_t finish_result(double value, FloatFormat format, const Instruction& instruction, bool flush) {
  if (instruction.has(kSat)) value = value > 0 ? std::min(value, 1.0) : 0.0;
  if (instruction.has(kRelu) && value <= 0) value = 0.0;
  const uint64_t bits = from_double(value, format, instruction.rounding);
  // What is flushed is decided as if the exponent had no lower limit.
  if (flush && (from_double(2 * value, format, instruction.rounding) & format.nan()) < 2 * format.unit())
    return bits & format.sign();
  if (!instruction.has(kSatFinite) || std::isnan(value)) return bits;
  return (bits & format.sign()) | std::min(bits & format.nan(), format.largest());
}

double extreme(const Instruction& instruction, double a, double b) {
  if (instruction.has(kPropagateNan) && std::isunordered(a, b)) return std::numeric_limits<double>::quiet_NaN();
  const auto choose = instruction.opcode == Opcode::kMax ? extreme<true, double> : extreme<false, double>;
  if (!instruction.has(kXorSignAbs)) return choose(a, b);
  return std::copysign(choose(std::fabs(a), std::fabs(b)), std::signbit(a) == std::signbit(b) ? 1.0 : -1.0);
}

double float_operand(const Instruction& instruction, Type type, unsigned index, uint64_t bits) {
  const FloatFormat format = format_of(type);
  if (instruction.has(kFtz) && type != Type::kF64) bits = format.flush(bits);
  if (instruction.src[index].absolute) bits &= ~format.sign();
  if (instruction.src[index].negate) bits ^= format.sign();
  return to_double(bits, format);
}

}  // namespace heddle::isa
