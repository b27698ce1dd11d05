#include "testbench/benches/operand_values.h"

#include <algorithm>
#include <bit>

namespace heddle::testbench {
namespace {

constexpr uint32_t kFloatSign = 0x8000'0000;
constexpr uint32_t kFloatField = 0x7f80'0000;
constexpr uint32_t kFloatFraction = 0x007f'ffff;

int field_of(uint32_t bits) { return static_cast<int>((bits & kFloatField) >> 23); }

/// A random float whose biased exponent is within `spread` of `field`.
uint32_t float_near(Random& random, int field, unsigned spread) {
  field += static_cast<int>(random.below(2 * spread + 1)) - static_cast<int>(spread);
  return (random_float(random) & ~kFloatField) | static_cast<uint32_t>(std::clamp(field, 0, 254)) << 23;
}

/// Within two places in the last digit.
uint32_t nudged(Random& random, float value) { return std::bit_cast<uint32_t>(value) + random.below(5) - 2; }

}  // namespace

uint32_t edge_float(unsigned index) {
  constexpr std::array<uint32_t, kEdgeFloats / 2> kMagnitudes{
      0,           1,           0x0040'0000, 0x007f'ffff, 0x0080'0000, 0x0080'0001, 0x3380'0000, 0x3f00'0000,
      0x3f7f'ffff, 0x3f80'0000, 0x3f80'0001, 0x4000'0000, 0x7f7f'ffff, 0x7f80'0000, 0x7f80'0001, 0x7fc0'0000};
  return kMagnitudes[index % kMagnitudes.size()] | (index / kMagnitudes.size() % 2 != 0 ? kFloatSign : 0);
}

uint32_t random_integer(Random& random) {
  const uint64_t bits = random.bits();
  const auto word = static_cast<uint32_t>(bits >> 32);
  if (bits % 4 == 0) return kEdgeIntegers[word % kEdgeIntegers.size()];
  return bits % 4 == 1 ? word % 40 : word;
}

uint32_t random_float(Random& random) {
  const uint64_t bits = random.bits();
  const auto word = static_cast<uint32_t>(bits >> 32);
  const unsigned place = (bits >> 8) % 24;
  switch (bits % 16) {
    case 0:
      return edge_float(word);
    case 1:
      return (word & kFloatSign) | (word & kFloatFraction) >> place;
    case 2:
    case 3:
    case 4:
      return word & ~(kFloatFraction >> place);
    case 5:
    case 6:
      return word | kFloatFraction >> place;
    case 7:
      return (word & ~kFloatFraction) | 1U << place >> 1;
    default:
      return word;
  }
}

std::array<uint32_t, 3> related_floats(Random& random) {
  constexpr int kBias = 127;
  const uint32_t a = random_float(random);
  const auto x = std::bit_cast<float>(a);
  uint32_t b = 0;
  switch (random.below(8)) {
    case 0:
      b = random_float(random);
      break;
    case 1:
      b = nudged(random, -x);
      break;
    case 2:
      b = float_near(random, field_of(a), 26);
      break;
    case 3:
      b = nudged(random, random.one_of({0x1p-127F, 0x1p-126F, 1.0F, 0x1.fffffep127F}) / x);
      break;
    case 4:
      b = float_near(random, kBias - field_of(a), 26);  // The product is about the least normal number.
      break;
    default:
      b = float_near(random, kBias, 20);
      break;
  }
  switch (random.below(8)) {
    case 0:
      return {a, b, random_float(random)};
    case 1:
      return {a, b, random.one_of({0U, kFloatSign})};
    case 2:
    case 3:
      return {a, b, nudged(random, -x * std::bit_cast<float>(b))};
    default:
      return {a, b, float_near(random, field_of(a) + field_of(b) - kBias, random.one_of({2U, 28U, 56U}))};
  }
}

}  // namespace heddle::testbench
