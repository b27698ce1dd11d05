// The elements that a value of each Type is made of, and the numbers that integer ones stand for.
#pragma once

#include <cstdint>

#include "isa/machine/types.h"

namespace heddle::isa {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

constexpr bool is_pair(Type type) {
  return type == Type::kU16x2 || type == Type::kS16x2 || type == Type::kF16x2 || type == Type::kBf16x2 ||
         type == Type::kE4m3x2 || type == Type::kE5m2x2;
}

constexpr unsigned element_bits(Type type) {
  using enum Type;
  // clang-format off
  switch (type) {
    case kNone: case kPred: return 1;
    case kU2: case kS2: return 2;
    case kU4: case kS4: return 4;
    case kB8: case kU8: case kS8: case kE4m3x2: case kE5m2x2: return 8;
    case kB32: case kU32: case kS32: case kTf32: case kF32: return 32;
    case kB64: case kU64: case kS64: case kF64: return 64;
    case kB128: return 128;
    default: return 16;
  }
  // clang-format on
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// The low `bits` of `value`, widened to 64.
constexpr uint64_t extend(uint64_t value, unsigned bits, bool with_sign) {
  const unsigned spare = 64 - bits;
  return with_sign ? static_cast<uint64_t>(static_cast<int64_t>(value << spare) >> spare) : value << spare >> spare;
}
constexpr uint64_t extend(uint64_t value, Type type) { return extend(value, element_bits(type), is_signed(type)); }

/// The number that an integer's bits stand for.
constexpr Int128 integer_value(uint64_t value, Type type) {
  const uint64_t wide = extend(value, type);
  return is_signed(type) ? Int128{static_cast<int64_t>(wide)} : Int128{wide};
}

/// The bits of the nearest number that the type has.
constexpr uint64_t saturate(Int128 value, Type type) {
  const Int128 highest = low_bits(element_bits(type) - (is_signed(type) ? 1 : 0));
  const Int128 lowest = is_signed(type) ? -highest - 1 : 0;
  if (value < lowest) return static_cast<uint64_t>(lowest);
  return static_cast<uint64_t>(value > highest ? highest : value);
}

}  // namespace heddle::isa
