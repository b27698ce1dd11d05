// The .approx instructions.
#include <cmath>

#include "isa/exec/handlers/formats.h"
#include "isa/exec/sfu.h"

namespace heddle::isa {
namespace {

using SfuFunction = uint32_t (*)(uint32_t x, bool flush);

template <SfuFunction kFunction>
float evaluate(float x, bool flush = false) {
  return std::bit_cast<float>(kFunction(std::bit_cast<uint32_t>(x), flush));
}

template <SfuFunction kFunction>
void interpolated(Warp& warp, const Op& op, LaneMask lanes) {
  const Source<float, Extras::kSigns> source(warp, op, 0);
  const bool flush = op.instruction->has(kFtz);
  Row result;
  HEDDLE_ALL_LANES(lane) result[lane] = kFunction(std::bit_cast<uint32_t>(source[lane]), flush);
  write_row(*warp.destination(op), result, lanes);
}

float hyperbolic_tangent(float x) {
  constexpr float kTwiceLog2E = 2.88539008F;
  const float magnitude = std::fabs(x);
  const float curved = 1 - 2 * evaluate<sfu::rcp>(evaluate<sfu::ex2>(magnitude * kTwiceLog2E) + 1);
  // Near zero that would cancel, and the series is short.
  return magnitude < 0x1p-4F ? x * (1 - x * x / 3) : std::copysign(curved, x);
}

LaneResult approximate_half(const Instruction& instruction, uint64_t a, uint64_t /*b*/, uint64_t /*c*/,
                            uint64_t /*d*/) {
  const FloatFormat format = format_of(instruction.type);
  const auto element = [&](unsigned shift) {
    const auto x = static_cast<float>(float_operand(instruction, instruction.type, 0, a >> shift));
    const uint64_t bits =
        from_double(instruction.opcode == Opcode::kEx2 ? evaluate<sfu::ex2>(x) : hyperbolic_tangent(x), format);
    return (instruction.has(kFtz) ? format.flush(bits) : bits) << shift;
  };
  return {element(0) | (is_pair(instruction.type) ? element(16) : 0)};
}

/// A seed for Newton's method: it reads and writes only the upper word.
LaneResult approximate_double(const Instruction& instruction, uint64_t a, uint64_t /*b*/, uint64_t /*c*/,
                              uint64_t /*d*/) {
  constexpr FloatFormat kFormat = format_of(Type::kF64);
  const auto shortened = [&](uint64_t bits) { return kFormat.flush(bits) & ~low_bits(32); };
  const unsigned missing = instruction.has(kHigh) ? 32 : 0;
  const double x = float_operand(instruction, Type::kF64, 0, shortened(a << missing));
  const double result = 1 / (instruction.opcode == Opcode::kRcp ? x : std::sqrt(x));
  return {shortened(std::isnan(result) ? kFormat.nan() : std::bit_cast<uint64_t>(result)) >> missing};
}

/// sqrt.approx is left to the exact handler, which is within its bound.
Handler decode_single(const Decoder& decoder) {
  const bool approximate = decoder.instruction.has(kApprox);
  const bool in_turns = decoder.instruction.has(kTurns);
  switch (decoder.instruction.opcode) {
    case Opcode::kRcp:
      return approximate ? decoder.vectorised<interpolated<sfu::rcp>>() : nullptr;
    case Opcode::kRsqrt:
      return decoder.vectorised<interpolated<sfu::rsqrt>>();
    case Opcode::kEx2:
      return decoder.vectorised<interpolated<sfu::ex2>>();
    case Opcode::kLg2:
      return decoder.vectorised<interpolated<sfu::lg2>>();
    case Opcode::kSin:
      return in_turns ? decoder.vectorised<interpolated<sfu::sin_of_turns>>()
                      : decoder.vectorised<interpolated<sfu::sin>>();
    case Opcode::kCos:
      return in_turns ? decoder.vectorised<interpolated<sfu::cos_of_turns>>()
                      : decoder.vectorised<interpolated<sfu::cos>>();
    case Opcode::kTanh:
      return lanewise<hyperbolic_tangent, Extras::kSigns>;
    default:
      return nullptr;
  }
}

}  // namespace

Handler decode_approximate(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const Opcode opcode = instruction.opcode;
  if (instruction.type == Type::kF32) return decode_single(decoder);
  if (is_half(instruction.type) && (opcode == Opcode::kEx2 || opcode == Opcode::kTanh))
    return scalar_handler<approximate_half>;
  const bool is_seed = (opcode == Opcode::kRsqrt || opcode == Opcode::kRcp) && instruction.has(kFtz);
  return instruction.type == Type::kF64 && is_seed ? scalar_handler<approximate_double> : nullptr;
}

}  // namespace heddle::isa
