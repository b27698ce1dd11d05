// The special function unit: six approximations from one table and one quadratic interpolator, after Oberman and
// Siu, "A High-Performance Area-Efficient Multifunction Interpolator" (ARITH 2005).
//
// Each takes and gives the bits of a float; `flush` is .ftz. The code is integer arithmetic and selections only, so
// that hardware can mirror it line by line and a compiler can vectorise it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "isa/exec/sfu_layout.h"

namespace heddle::isa::sfu {

inline constexpr std::array<Coefficients, kTableRows> kTable{{
#include "isa/exec/sfu_table.inc"
}};

inline constexpr uint32_t kSign = 0x8000'0000;
inline constexpr uint32_t kInfinity = 0x7f80'0000;
inline constexpr uint32_t kNan = 0x7fff'ffff;
inline constexpr uint32_t kFractionMask = (1U << kFractionBits) - 1;
inline constexpr int32_t kBias = 127;

/// A multiplexer. Unlike ?:, it never becomes a branch, which would keep a loop from being vectorised.
[[nodiscard]] constexpr uint32_t select(bool condition, uint32_t chosen, uint32_t other) {
  return other ^ ((chosen ^ other) & (0U - static_cast<uint32_t>(condition)));
}

/// The function of a segment at a 23-bit fraction, with kResultBits fractional bits.
[[nodiscard]] constexpr uint32_t interpolate(uint32_t first_row, unsigned index_bits, uint32_t fraction) {
  const Coefficients& row = kTable[first_row + (fraction >> (kFractionBits - index_bits))];
  const uint32_t t = fraction << index_bits >> (kFractionBits - kStepBits) & ((1U << kStepBits) - 1);
  const uint32_t t_squared = (t >> 1) * (t >> 1) >> (2 * kStepBits - 2 - kSquareBits);
  // c1 * t has 41 bits; two partial products give its top ones exactly.
  const int32_t linear =
      ((row.c1 >> 12) * static_cast<int32_t>(t) + ((row.c1 & 0xfff) * static_cast<int32_t>(t) >> 12)) >>
      (kStepBits - 12);
  const int32_t quadratic = (row.c2 >> 2) * static_cast<int32_t>(t_squared) >> (kSquareBits - 2);
  return static_cast<uint32_t>(std::max(row.c0 + linear + quadratic, 0));
}
[[nodiscard]] constexpr uint32_t interpolate(Segment segment, uint32_t fraction) {
  return interpolate(segment.first_row, segment.index_bits, fraction);
}

/// A value with its leading one at bit 31, times 2^(exponent - 31).
struct Normalized {
  uint32_t significand;
  int32_t exponent;
};

[[nodiscard]] constexpr Normalized normalize(uint32_t value, int32_t exponent_of_bit_31) {
  const auto step = [&](uint32_t distance) {
    const uint32_t shift = value >> (32 - distance) == 0 ? distance : 0;
    value <<= shift;
    exponent_of_bit_31 -= static_cast<int32_t>(shift);
  };
  step(16);
  step(8);
  step(4);
  step(2);
  step(1);
  return {value, exponent_of_bit_31};
}

/// Rounds to the nearest float, halves away from zero.
[[nodiscard]] constexpr uint32_t pack(Normalized number, bool flush) {
  const int32_t field = std::min(number.exponent + kBias, 255);
  const auto denormalization = static_cast<uint32_t>(std::min(std::max(1 - field, 0), 25));
  const uint32_t kept = number.significand >> 7 >> denormalization;
  const uint32_t rounded = (static_cast<uint32_t>(std::max(field, 1) - 1) << kFractionBits) + ((kept + 1) >> 1);
  const uint32_t smallest = flush ? 1U << kFractionBits : 0;
  const uint32_t finite = select(rounded < smallest, 0, std::min(rounded, kInfinity));
  return select(number.significand == 0, 0, finite);
}

/// `value` * 2^(scale - kResultBits), for an interpolator's result in [1/2, 1].
[[nodiscard]] constexpr uint32_t pack_scaled(uint32_t value, int32_t scale, bool flush) {
  const uint32_t is_one = value >> kResultBits;
  return pack({value << (32 - kResultBits - is_one), scale - 1 + static_cast<int32_t>(is_one)}, flush);
}

/// A float as 1.fraction * 2^exponent.
struct Argument {
  uint32_t sign;
  uint32_t magnitude;  ///< Its bits without the sign; 0 if it was flushed.
  uint32_t fraction;
  int32_t exponent;
};

[[nodiscard]] constexpr Argument unpack(uint32_t x, bool flush) {
  const uint32_t magnitude = x & ~kSign;
  const uint32_t field = magnitude >> kFractionBits;
  const uint32_t significand = (x & kFractionMask) | std::min(field, 1U) << kFractionBits;
  const Normalized number = normalize(significand << 8, static_cast<int32_t>(std::max(field, 1U)) - kBias);
  const uint32_t smallest = flush ? 1U << kFractionBits : 0;
  return {x & kSign, select(magnitude < smallest, 0, magnitude), number.significand >> 8 & kFractionMask,
          number.exponent};
}

/// Chooses between the ordinary result and those for zero, infinity and NaN.
[[nodiscard]] constexpr uint32_t with_special_cases(const Argument& x, uint32_t ordinary, uint32_t at_zero,
                                                    uint32_t at_infinity) {
  const uint32_t finite = select(x.magnitude == 0, at_zero, ordinary);
  return select(x.magnitude > kInfinity, kNan, select(x.magnitude == kInfinity, at_infinity, finite));
}

[[nodiscard]] constexpr uint32_t rcp(uint32_t bits, bool flush) {
  const Argument x = unpack(bits, flush);
  const uint32_t ordinary = pack_scaled(interpolate(kReciprocal, x.fraction), -x.exponent, flush);
  return with_special_cases(x, x.sign | ordinary, x.sign | kInfinity, x.sign);
}

[[nodiscard]] constexpr uint32_t rsqrt(uint32_t bits, bool flush) {
  const Argument x = unpack(bits, flush);
  const uint32_t first_row = (x.exponent & 1) != 0 ? kOddRoot.first_row : kEvenRoot.first_row;
  const uint32_t ordinary =
      pack_scaled(interpolate(first_row, kEvenRoot.index_bits, x.fraction), -(x.exponent >> 1), flush);
  const uint32_t nan_if_negative = x.sign != 0 ? kNan : 0;
  return with_special_cases(x, ordinary | nan_if_negative, x.sign | kInfinity, nan_if_negative);
}

[[nodiscard]] constexpr uint32_t ex2(uint32_t bits, bool flush) {
  // To fixed point with 23 fractional bits, rounded. From 256 on, any value overflows or underflows alike.
  const uint32_t magnitude = std::min(bits & ~kSign, 0x437f'ffffU);
  const uint32_t significand = (magnitude << 8) | kSign;
  const uint32_t doubled = significand >> std::min(kBias + 7 - (magnitude >> kFractionBits), 31U);
  const auto rounded = static_cast<int32_t>(magnitude >> kFractionBits < kBias - 24 ? 0 : (doubled + 1) >> 1);
  const int32_t fixed = (bits & kSign) != 0 ? -rounded : rounded;
  const uint32_t ordinary =
      pack_scaled(interpolate(kPower, fixed & kFractionMask), (fixed >> kFractionBits) + 1, flush);
  return (bits & ~kSign) > kInfinity ? kNan : ordinary;
}

[[nodiscard]] constexpr uint32_t lg2(uint32_t bits, bool flush) {
  const Argument x = unpack(bits, flush);
  // The exponent and the logarithm of the significand share 32 bits, so a large exponent pushes the last bits out.
  const uint32_t dropped = static_cast<uint32_t>(x.exponent + 4) < 8 ? 0 : kResultBits - kFractionBits;
  const uint32_t logarithm = (interpolate(kLogarithm, x.fraction) + (1U << dropped >> 1)) >> dropped;
  const uint32_t sum = (static_cast<uint32_t>(x.exponent) << (kResultBits - dropped)) + logarithm;
  const uint32_t sign = sum & kSign;
  const uint32_t ordinary =
      sign | pack(normalize(sign != 0 ? 0 - sum : sum, static_cast<int32_t>(31 - kResultBits + dropped)), flush);
  return with_special_cases(x, x.sign != 0 ? kNan : ordinary, kSign | kInfinity, x.sign != 0 ? kNan : kInfinity);
}

/// sin(|x| + `quadrants` * pi / 2), negated if `sign` is set.
[[nodiscard]] constexpr uint32_t sine_of_magnitude(uint32_t bits, uint32_t quadrants, uint32_t sign, bool in_turns) {
  constexpr uint32_t kTwoOverPi = 0xa2f9'836e;  // With 32 fractional bits.
  const uint32_t significand = bits << 8 | kSign;
  const auto product = in_turns ? significand : static_cast<uint32_t>(uint64_t{significand} * kTwoOverPi >> 32);
  // The angle in quadrants, with 24 fractional bits and then rounded to 23. Whole turns fall off the top.
  const int32_t shift = static_cast<int32_t>((bits & ~kSign) >> kFractionBits) - kBias - (in_turns ? 5 : 7);
  const auto distance = static_cast<uint32_t>(std::min(shift < 0 ? -shift : shift, 31));
  const uint32_t doubled = select(shift < 0, product >> distance, product << distance);
  const uint32_t angle = (select(shift < -31, 0, doubled + 1) >> 1) + (quadrants << kFractionBits);
  // Odd quadrants run backwards, from a whole 1 that has no row.
  const uint32_t fraction = angle & kFractionMask;
  const uint32_t folded = select((angle >> kFractionBits & 1U) != 0, (1U << kFractionBits) - fraction, fraction);
  const uint32_t curve = std::min(interpolate(kSine, folded & kFractionMask), 1U << kResultBits);
  const uint32_t value = select(folded > kFractionMask, 1U << kResultBits, curve);
  const uint32_t ordinary = (sign ^ (angle << 7 & kSign)) | pack(normalize(value, 31 - kResultBits), true);
  return select((bits & ~kSign) >= kInfinity, kNan, ordinary);
}

[[nodiscard]] constexpr uint32_t sin(uint32_t bits, bool /*flush*/) {
  return sine_of_magnitude(bits, 0, bits & kSign, false);
}
[[nodiscard]] constexpr uint32_t cos(uint32_t bits, bool /*flush*/) { return sine_of_magnitude(bits, 1, 0, false); }
[[nodiscard]] constexpr uint32_t sin_of_turns(uint32_t bits, bool /*flush*/) {
  return sine_of_magnitude(bits, 0, bits & kSign, true);
}
[[nodiscard]] constexpr uint32_t cos_of_turns(uint32_t bits, bool /*flush*/) {
  return sine_of_magnitude(bits, 1, 0, true);
}

}  // namespace heddle::isa::sfu
