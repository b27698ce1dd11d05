// SASS's choices between values that PTX has no single instruction for.
#include <algorithm>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

template <auto kMinimum, auto kMaximum, Extras kExtras>
void either_extreme(Warp& warp, const Op& op, LaneMask lanes) {
  const LaneMask least = warp.predicate_source(op, 2);
  lanewise<kMinimum, kExtras>(warp, op, lanes & least);
  lanewise<kMaximum, kExtras>(warp, op, lanes & ~least);
}

template <class T>
T least_of(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T greatest_of(T a, T b) {
  return a < b ? b : a;
}

/// Of the elements of type T in each word.
template <class T>
void extreme_of_three(Warp& warp, const Op& op, LaneMask lanes) {
  const Row &a = *warp.source(op, 0), &b = *warp.source(op, 1), &c = *warp.source(op, 2);
  const LaneMask least = warp.predicate_source(op, 3);
  const uint32_t adds = ones_if(op.instruction->mode != 0);
  const uint32_t rectifies = ones_if(op.instruction->has(kRelu));
  const uint32_t negate_a = ones_if(has_lane(op.negated, 0));
  const uint32_t negate_b = ones_if(has_lane(op.negated, 1));
  Row result{};
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(T)) {
    HEDDLE_ALL_LANES(lane) {
      const auto better = [&](uint32_t x, uint32_t y) {
        return choose(ones_if(static_cast<T>(x) < static_cast<T>(y)) ^ ones_if((least & kLaneBits[lane]) == 0), x, y);
      };
      const uint32_t x = (a[lane] >> shift ^ negate_a) - negate_a;
      const uint32_t y = (b[lane] >> shift ^ negate_b) - negate_b;
      const auto best = static_cast<T>(better(choose(adds, x + y, better(x, y)), c[lane] >> shift));
      result[lane] |= (uint32_t{static_cast<std::make_unsigned_t<T>>(best)} & ~(rectifies & ones_if(best < 1)))
                      << shift;
    }
  }
  write_row(*warp.destination(op), result, lanes);
}

void select_with_signs(Warp& warp, const Op& op, LaneMask lanes) {
  std::array<Row, 2> sides;
  for (unsigned side = 0; side < sides.size(); ++side) {
    const Source<float, Extras::kFlags> source(warp, op, side);
    HEDDLE_ALL_LANES(lane) sides[side][lane] = std::bit_cast<uint32_t>(source[lane]);
  }
  blend(sides[0], sides[0], sides[1], warp.predicate_source(op, 2));
  write_row(*warp.destination(op), sides[0], lanes);
}

uint32_t add_byte_differences(uint32_t a, uint32_t b, uint32_t sum) {
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const uint32_t x = a >> shift & 0xffU;
    const uint32_t y = b >> shift & 0xffU;
    sum += std::max(x, y) - std::min(x, y);
  }
  return sum;
}

Handler decode_either(const Decoder& decoder) {
  if (decoder.instruction.type == Type::kF32)
    return decoder.vectorised<either_extreme<extreme<false, float>, extreme<true, float>, Extras::kFlags>>();
  if (decoder.instruction.type == Type::kS32)
    return decoder.vectorised<either_extreme<least_of<int32_t>, greatest_of<int32_t>, Extras::kNone>>();
  return decoder.vectorised<either_extreme<least_of<uint32_t>, greatest_of<uint32_t>, Extras::kNone>>();
}

Handler decode_three(const Decoder& decoder) {
  const bool with_sign = is_signed(decoder.instruction.type);
  if (is_pair(decoder.instruction.type)) return with_sign ? extreme_of_three<int16_t> : extreme_of_three<uint16_t>;
  return with_sign ? decoder.vectorised<extreme_of_three<int32_t>>() : decoder.vectorised<extreme_of_three<uint32_t>>();
}

}  // namespace

Handler decode_selection(const Decoder& decoder) {
  switch (decoder.instruction.opcode) {
    case Opcode::kMinMax:
      return decode_either(decoder);
    case Opcode::kMinMax3:
      return decode_three(decoder);
    case Opcode::kSelectSigned:
      return decoder.vectorised<select_with_signs>();
    case Opcode::kSad4:
      return vector_handler<add_byte_differences>(decoder);
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
