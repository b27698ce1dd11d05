// Arithmetic on f16, bf16 and their pairs.
#include <cmath>

#include "isa/exec/handlers/formats.h"

namespace heddle::isa {
namespace {

// A float has more than twice the bits of an f16, so rounding a sum or product twice gives what rounding once does.
uint32_t add_f16(uint32_t a, uint32_t b, uint32_t /*c*/) { return float_to_f16(f16_to_float(a) + f16_to_float(b)); }
uint32_t subtract_f16(uint32_t a, uint32_t b, uint32_t c) { return add_f16(a, b ^ 0x8000U, c); }
uint32_t multiply_f16(uint32_t a, uint32_t b, uint32_t /*c*/) {
  return float_to_f16(f16_to_float(a) * f16_to_float(b));
}
uint32_t fused_f16(uint32_t a, uint32_t b, uint32_t c) {
  return float_to_f16(add_rounding_to_odd(f16_to_float(a) * f16_to_float(b), f16_to_float(c)));
}

template <auto kElement>
uint32_t both_halves(uint32_t a, uint32_t b, uint32_t c) {
  return kElement(a, b, c) | kElement(a >> 16, b >> 16, c >> 16) << 16;
}

template <auto kElement>
Handler decode_f16(const Decoder& decoder) {
  return is_pair(decoder.instruction.type) ? vector_handler<both_halves<kElement>>(decoder)
                                           : vector_handler<kElement>(decoder);
}

/// Close enough to round correctly.
double half_result(const Instruction& instruction, double a, double b, double c) {
  switch (instruction.opcode) {
    case Opcode::kAdd:
      return add_rounding_to_odd(a, b);
    case Opcode::kSub:
      return add_rounding_to_odd(a, -b);
    case Opcode::kMul:
      return a * b;
    case Opcode::kFma:
      return add_rounding_to_odd(a * b, c);
    case Opcode::kAbs:
      return std::fabs(a);
    case Opcode::kNeg:
      return -a;
    default:
      return extreme(instruction, a, b);
  }
}

LaneResult half_arithmetic(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t /*d*/) {
  const Type type = instruction.type;
  const FloatFormat format = format_of(type);
  const auto element = [&](unsigned shift) {
    const double value =
        half_result(instruction, float_operand(instruction, type, 0, a >> shift),
                    float_operand(instruction, type, 1, b >> shift), float_operand(instruction, type, 2, c >> shift));
    return finish_result(value, format, instruction, instruction.has(kFtz)) << shift;
  };
  return {element(0) | (is_pair(type) ? element(16) : 0)};
}

}  // namespace

Handler decode_half(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (!is_half(instruction.type)) return nullptr;
  const bool plain_f16 =
      format_of(instruction.type).exponent_bits == 5 && instruction.flags == 0 && !decoder.modified();
  switch (instruction.opcode) {
    case Opcode::kAdd:
      return plain_f16 ? decode_f16<add_f16>(decoder) : scalar_handler<half_arithmetic>;
    case Opcode::kSub:
      return plain_f16 ? decode_f16<subtract_f16>(decoder) : scalar_handler<half_arithmetic>;
    case Opcode::kMul:
      return plain_f16 ? decode_f16<multiply_f16>(decoder) : scalar_handler<half_arithmetic>;
    case Opcode::kFma:
      return plain_f16 ? decode_f16<fused_f16>(decoder) : scalar_handler<half_arithmetic>;
    case Opcode::kAbs:
    case Opcode::kNeg:
    case Opcode::kMin:
    case Opcode::kMax:
      return scalar_handler<half_arithmetic>;
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
