// cvt and cvt.pack.
#include <algorithm>
#include <cmath>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

constexpr unsigned kTf32Padding = 13;

template <class To, class From>
To cast(From value) {
  return static_cast<To>(value);
}
template <class From>
Words widen(From value) {
  return {static_cast<uint32_t>(value), std::is_signed_v<From> ? ones_if(static_cast<int32_t>(value) < 0) : 0};
}

// These two give bits, as they keep the payload of a NaN.
uint32_t narrow_double(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }
uint32_t widen_bf16(uint32_t bits) { return bits << 16; }

template <auto kNarrow>
uint32_t narrow_pair(float high, float low) {
  return kNarrow(high) << 16 | kNarrow(low);
}
template <class From>
float small_to_float(uint32_t bits) {
  return static_cast<From>(bits);
}

/// In the host's rounding mode.
template <class Real>
Real to_whole(Real value) {
  return std::nearbyint(value);
}
/// NaN gives 0, and whatever is out of range the nearest limit.
int32_t truncate_to_s32(float value) {
  const float low = value > -0x1p31F ? value : -0x1p31F;
  const auto in_range = static_cast<int32_t>(low < 0x1p31F ? low : 0.0F);
  const int32_t clamped = value >= 0x1p31F ? INT32_MAX : in_range;
  return __builtin_isnan(value) ? 0 : clamped;
}
uint32_t truncate_to_u32(float value) {
  // The host converts only to signed integers in bulk.
  const bool is_high = value >= 0x1p31F;
  const float rest = is_high ? value - 0x1p31F : value;
  const auto low = static_cast<uint32_t>(static_cast<int32_t>(rest > 0 && rest < 0x1p31F ? rest : 0.0F));
  return low | (is_high ? kSignBit : 0) | ones_if(value >= 0x1p32F);
}
/// In the host's rounding mode, with one rounding.
float unsigned_to_float(uint32_t value) {
  return static_cast<float>(static_cast<int32_t>(value >> 16)) * 0x1p16F +
         static_cast<float>(static_cast<int32_t>(value & 0xffffU));
}
int32_t round_to_s32(float value) { return truncate_to_s32(to_whole(value)); }

/// Between integers, where the result is one register.
void convert_narrow_integer(Warp& warp, const Op& op, LaneMask lanes) {
  const auto extender = [](Type type) {
    const auto mask = static_cast<uint32_t>(low_bits(element_bits(type)));
    const uint32_t sign = is_signed(type) ? mask / 2 + 1 : 0;
    return [=](uint32_t value) { return ((value & mask) ^ sign) - sign; };
  };
  const auto as_source = extender(op.instruction->source_type);
  const auto as_result = extender(op.instruction->type);
  const Row& source = *warp.source(op, 0);
  Row result;
  HEDDLE_ALL_LANES(lane) result[lane] = as_result(as_source(source[lane]));
  write_row(*warp.destination(op), result, lanes);
}

Handler decode_integer_to_integer(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.has(kSat)) return nullptr;
  if (decoder.op.words == 1) return decoder.vectorised<convert_narrow_integer>();
  if (element_bits(instruction.source_type) != 32 || element_bits(instruction.type) != 64) return nullptr;
  return is_signed(instruction.source_type) ? vector_handler<widen<int32_t>>(decoder)
                                            : vector_handler<widen<uint32_t>>(decoder);
}

constexpr unsigned both(Type to, Type from) { return static_cast<unsigned>(to) << 8 | static_cast<unsigned>(from); }

/// The vector handlers saturate only single-precision results.
Handler decode_common(const Decoder& decoder) {
  using enum Type;
  const Instruction& instruction = decoder.instruction;
  if (is_integer(instruction.type) && is_integer(instruction.source_type)) return decode_integer_to_integer(decoder);
  if (decoder.op.words != (element_bits(instruction.type) + 31) / 32) return nullptr;
  const bool plain = instruction.flags == 0 && instruction.rounding == Rounding::kNearestEven && !decoder.modified();
  switch (both(instruction.type, instruction.source_type)) {
    case both(kF32, kS32):
      return decoder.vectorised<lanewise_rounded<cast<float, int32_t>>>();
    case both(kF32, kU32):
      return decoder.vectorised<lanewise_rounded<unsigned_to_float>>();
    case both(kF32, kF64):
      return instruction.flags == 0 ? decoder.vectorised<lanewise_rounded<narrow_double>>() : nullptr;
    case both(kF64, kF32):
      return instruction.has(kSat) ? nullptr : vector_handler<cast<double, float>, Extras::kFlags>(decoder);
    case both(kF64, kS32):
      return instruction.has(kSat) ? nullptr : vector_handler<cast<double, int32_t>>(decoder);
    case both(kF32, kF16):
      return plain ? vector_handler<f16_to_float>(decoder) : nullptr;
    case both(kF32, kBf16):
      return plain ? vector_handler<widen_bf16>(decoder) : nullptr;
    case both(kF16, kF32):
      return plain ? vector_handler<float_to_f16>(decoder) : nullptr;
    case both(kBf16, kF32):
      return plain ? vector_handler<float_to_bf16>(decoder) : nullptr;
    case both(kF16x2, kF32):
      return plain ? vector_handler<narrow_pair<float_to_f16>>(decoder) : nullptr;
    case both(kBf16x2, kF32):
      return plain ? vector_handler<narrow_pair<float_to_bf16>>(decoder) : nullptr;
    case both(kF32, kU8):
      return plain ? vector_handler<small_to_float<uint8_t>>(decoder) : nullptr;
    case both(kF32, kU16):
      return plain ? vector_handler<small_to_float<uint16_t>>(decoder) : nullptr;
    case both(kS32, kF32):
      if (instruction.rounding == Rounding::kZero) return vector_handler<truncate_to_s32, Extras::kSigns>(decoder);
      return decoder.vectorised<lanewise_rounded<round_to_s32>>();
    case both(kU32, kF32):
      if (instruction.rounding != Rounding::kZero) return nullptr;
      return vector_handler<truncate_to_u32, Extras::kSigns>(decoder);
    case both(kF32, kF32):
      if (instruction.has(kToIntegral)) return decoder.vectorised<lanewise_rounded<to_whole<float>>>();
      return vector_handler<cast<float, float>, Extras::kFlags>(decoder);
    default:
      return nullptr;
  }
}

double round_to_whole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kZero:
      return std::trunc(value);
    case Rounding::kDown:
      return std::floor(value);
    case Rounding::kUp:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

uint64_t float_to_integer(const Instruction& instruction, double value) {
  const Type type = instruction.type;
  if (std::isnan(value)) {
    // Zero, unless the 64-bit converter does it: that sets the top bit alone.
    const bool wide = element_bits(type) == 64 || instruction.source_type == Type::kF64;
    return wide ? extend(uint64_t{1} << (element_bits(type) - 1), type) : 0;
  }
  return saturate(static_cast<Int128>(std::clamp(round_to_whole(value, instruction.rounding), -0x1p65, 0x1p65)), type);
}

uint64_t convert_element(const Instruction& instruction, unsigned index, uint64_t bits) {
  const Type from = instruction.source_type;
  const Type to = instruction.type;
  const FloatFormat format = format_of(to);
  if (is_integer(from)) {
    const Int128 value = integer_value(bits, from);
    if (is_integer(to)) return instruction.has(kSat) ? saturate(value, to) : extend(static_cast<uint64_t>(value), to);
    return from_integer(instruction.has(kSat) ? Int128{value > 0} : value, format, instruction.rounding);
  }
  // .ftz is for single precision only, on whichever side that is, and the conversion to f16 ignores it.
  const bool flushes_source = from == Type::kF32 && to != Type::kF16;
  double value =
      quieted(flushes_source ? float_operand(instruction, from, index, bits) : to_double(bits, format_of(from)));
  if (is_integer(to)) return float_to_integer(instruction, value);
  if (instruction.has(kToIntegral)) value = round_to_whole(value, instruction.rounding);
  if (from == Type::kF64 && to != Type::kF64 && std::isnan(value) && !instruction.has(kSat)) {
    const auto wide = std::bit_cast<uint64_t>(value);
    return (std::signbit(value) ? format.sign() : 0) | (wide >> (52 - format.mantissa_bits) & format.nan());
  }
  const uint64_t result = finish_result(value, format, instruction, to == Type::kF32 && instruction.has(kFtz));
  return to == Type::kTf32 ? result << kTf32Padding : result;
}

LaneResult convert(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t /*d*/) {
  if (!is_pair(instruction.type)) return {convert_element(instruction, 0, a)};
  // Of two sources, the first gives the upper half.
  const bool packed = is_pair(instruction.source_type);
  const uint64_t upper = convert_element(instruction, 0, packed ? a >> element_bits(instruction.source_type) : a);
  const uint64_t lower = packed ? convert_element(instruction, 0, a) : convert_element(instruction, 1, b);
  return {(instruction.has(kPacked) ? c << 16 : 0) | upper << element_bits(instruction.type) | lower};
}

LaneResult pack(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t /*d*/) {
  const unsigned bits = element_bits(instruction.type);
  const auto narrowed = [&](uint64_t value) {
    if (instruction.source_type == Type::kF32) return convert_element(instruction, 0, value) & low_bits(bits);
    return saturate(integer_value(value, Type::kS32), instruction.type) & low_bits(bits);
  };
  return {(c << bits | narrowed(a)) << bits | narrowed(b)};
}

}  // namespace

Handler decode_conversion(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const auto is_number = [](Type type) { return element_bits(type) > 1 && element_bits(type) <= 64; };
  if (instruction.opcode == Opcode::kCvtPack)
    return element_bits(instruction.type) <= 16 ? scalar_handler<pack> : nullptr;
  if (instruction.opcode != Opcode::kCvt || !is_number(instruction.type) || !is_number(instruction.source_type)) {
    return nullptr;
  }
  const Handler handler = decode_common(decoder);
  return handler != nullptr ? handler : scalar_handler<convert>;
}

}  // namespace heddle::isa
