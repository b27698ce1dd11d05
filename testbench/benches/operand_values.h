// Operands that are likely to find a fault in arithmetic.
#pragma once

#include <array>
#include <cstdint>

#include "testbench/benches/bench.h"

namespace heddle::testbench {

inline constexpr std::array<uint32_t, 16> kEdgeIntegers{
    0,       1,         2,           31,          32,          33,          64,          0xffff,
    0x10000, 0xff'ffff, 0x5555'5555, 0x7fff'ffff, 0x8000'0000, 0x8000'0001, 0xffff'fffe, 0xffff'ffff};

/// Sixteen magnitudes, from zero through the subnormals and the neighbours of 1 to infinity and NaNs; then negated.
[[nodiscard]] uint32_t edge_float(unsigned index);
inline constexpr unsigned kEdgeFloats = 32;

[[nodiscard]] uint32_t random_integer(Random& random);
/// Of any class. Its fraction is often mostly zeros or mostly ones, which makes ties and long carries.
[[nodiscard]] uint32_t random_float(Random& random);
/// Operands of a * b + c and a + b whose terms overlap or cancel, or whose result is close to the format's limits.
[[nodiscard]] std::array<uint32_t, 3> related_floats(Random& random);

}  // namespace heddle::testbench
