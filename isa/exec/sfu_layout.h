// The shape of the special function unit's table, which the unit and the table's generator share.
#pragma once

#include <cstdint>

namespace heddle::isa::sfu {

inline constexpr unsigned kFractionBits = 23;  ///< Of the argument x, which lies in [0, 1).
inline constexpr unsigned kStepBits = 17;      ///< Of t, the position of x within its row.
inline constexpr unsigned kSquareBits = 15;    ///< Of t * t.
inline constexpr unsigned kResultBits = 28;    ///< Fractional bits of the coefficients and the result.

/// A row's function is c0 + c1 t + c2 t^2. c0 fits 29 bits unsigned, c1 24 bits signed and c2 18 bits signed.
struct Coefficients {
  int32_t c0, c1, c2;
};

/// The rows of one function. The top `index_bits` of x pick among them.
struct Segment {
  uint32_t first_row;
  unsigned index_bits;
};

inline constexpr Segment kReciprocal{0, 7};   ///< 1 / (1 + x)
inline constexpr Segment kEvenRoot{128, 6};   ///< 1 / sqrt(1 + x)
inline constexpr Segment kOddRoot{192, 6};    ///< 1 / sqrt(2 + 2x)
inline constexpr Segment kPower{256, 6};      ///< 2^(x - 1)
inline constexpr Segment kLogarithm{320, 6};  ///< log2(1 + x)
inline constexpr Segment kSine{384, 6};       ///< sin(x pi / 2)
inline constexpr unsigned kTableRows = 448;

}  // namespace heddle::isa::sfu
