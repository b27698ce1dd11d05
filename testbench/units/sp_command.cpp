#include "testbench/units/sp_command.h"

#include "isa/machine/types.h"

namespace heddle::testbench {
namespace {

bool is_word(isa::Type type) { return type == isa::Type::kB32 || type == isa::Type::kU32 || type == isa::Type::kS32; }
bool is_predicate(const isa::Operand& operand) { return operand.kind == isa::Operand::Kind::kPredicate; }

isa::Operand negated(isa::Operand operand) {
  operand.negate = !operand.negate;
  return operand;
}

/// The relations for which a Comparison holds: less, equal, greater and unordered, from bit 0 up.
constexpr std::array<uint8_t, 14> kRelationSets{0b0010, 0b0101, 0b0001, 0b0011, 0b0100, 0b0110, 0b1010,
                                                0b1101, 0b1001, 0b1011, 0b1100, 0b1110, 0b0111, 0b1000};
/// Each Combine as a truth table of {holds, predicate}.
constexpr std::array<uint8_t, 4> kCombineTables{0b1100, 0b1000, 0b1110, 0b0110};
/// The truth tables of a and b themselves, as lop3 has them.
constexpr uint8_t kTableOfA = 0xf0;
constexpr uint8_t kTableOfB = 0xcc;

std::optional<SpCommand> decode_setp(const isa::Instruction& instruction) {
  const isa::Type type = instruction.source_type;
  if ((!is_word(type) && type != isa::Type::kF32) || instruction.dst[1].present()) return std::nullopt;
  const auto mode = static_cast<uint8_t>(kCombineTables.at(static_cast<size_t>(instruction.combine)) << 4 |
                                         kRelationSets.at(instruction.mode));
  const auto& src = instruction.src;
  return SpCommand{
      is_word(type) ? SpOp::kCompare : SpOp::kFloatCompare, mode, is_signed(type), {src[0], src[1]}, src[2]};
}

std::optional<SpCommand> decode_single(const isa::Instruction& instruction) {
  constexpr uint8_t kSaturates = 4;
  const auto& src = instruction.src;
  const auto mode =
      static_cast<uint8_t>(static_cast<uint8_t>(instruction.rounding) | (instruction.has(isa::kSat) ? kSaturates : 0));
  switch (instruction.opcode) {
    case isa::Opcode::kAdd:
      return SpCommand{SpOp::kFloatAdd, mode, false, {src[0], src[1]}};
    case isa::Opcode::kSub:
      return SpCommand{SpOp::kFloatAdd, mode, false, {src[0], negated(src[1])}};
    case isa::Opcode::kMul:
      return SpCommand{SpOp::kFloatMultiply, mode, false, {src[0], src[1]}};
    case isa::Opcode::kFma:
      return SpCommand{SpOp::kFloatFma, mode, false, {src[0], src[1], src[2]}};
    default:
      return std::nullopt;
  }
}

std::optional<SpCommand> decode_product(const isa::Instruction& instruction) {
  const auto& src = instruction.src;
  const isa::Operand carry = is_predicate(src[3]) ? src[3] : isa::Operand{};
  SpOp op = instruction.has(isa::kHigh) ? SpOp::kMultiplyHigh : SpOp::kMultiplyLow;
  if (instruction.has(isa::kWide)) {
    if (carry.present() || instruction.dst[1].present()) return std::nullopt;
    op = SpOp::kMultiplyWide;
  }
  return SpCommand{op, 0, is_signed(instruction.type), {src[0], src[1], src[2]}, carry};
}

std::optional<SpCommand> decode_word(const isa::Instruction& instruction) {
  using enum isa::Opcode;
  const auto& src = instruction.src;
  const bool with_sign = is_signed(instruction.type);
  const isa::Operand carry = is_predicate(src[2]) ? src[2] : isa::Operand{};
  const auto wraps = static_cast<uint8_t>(instruction.has(isa::kWrap));
  const auto logic = [&](uint8_t table) { return SpCommand{SpOp::kLogic, table, false, {src[0], src[1], src[2]}}; };
  switch (instruction.opcode) {
    case kAdd:
      return SpCommand{SpOp::kAdd, 0, false, {src[0], src[1]}, carry};
    case kSub:
      return SpCommand{SpOp::kSubtract, 0, false, {src[0], src[1]}, carry};
    case kAdd3:
      return SpCommand{SpOp::kAdd, 0, false, {src[0], src[1], src[2]}};
    case kNeg:
      return SpCommand{SpOp::kAdd, 0, false, {negated(src[0])}};
    case kShiftAdd:
      return SpCommand{SpOp::kShiftAdd, 0, false, {src[0], src[1], src[2]}};
    case kMul:
    case kMad:
      return decode_product(instruction);
    case kMin:
      return SpCommand{SpOp::kMinimum, 0, with_sign, {src[0], src[1]}};
    case kMax:
      return SpCommand{SpOp::kMaximum, 0, with_sign, {src[0], src[1]}};
    case kAbs:
      return SpCommand{SpOp::kAbsolute, 0, false, {src[0]}};
    case kAnd:
      return logic(kTableOfA & kTableOfB);
    case kOr:
      return logic(kTableOfA | kTableOfB);
    case kXor:
      return logic(kTableOfA ^ kTableOfB);
    case kNot:
      return logic(0xff ^ kTableOfA);
    case kLop3:
      if (instruction.dst[1].present()) return std::nullopt;
      return logic(instruction.mode);
    case kShl:
      return SpCommand{SpOp::kShiftLeft, 0, false, {isa::Operand{}, src[0], src[1]}};
    case kShr:
      return SpCommand{SpOp::kShiftRight, 0, with_sign, {src[0], isa::Operand{}, src[1]}};
    case kShfL:
      return SpCommand{SpOp::kShiftLeft, wraps, false, {src[0], src[1], src[2]}};
    case kShfR:
      return SpCommand{SpOp::kShiftRight, wraps, false, {src[0], src[1], src[2]}};
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<SpCommand> decode_for_sp(const isa::Instruction& instruction) {
  const auto& src = instruction.src;
  if (instruction.opcode == isa::Opcode::kSetp) return decode_setp(instruction);
  if (instruction.opcode == isa::Opcode::kMov || instruction.opcode == isa::Opcode::kSelp) {
    if (is_predicate(instruction.dst[0]) || instruction.dst[0].words != 1) return std::nullopt;
    if (instruction.opcode == isa::Opcode::kMov) return SpCommand{SpOp::kAdd, 0, false, {src[0]}};
    return SpCommand{SpOp::kSelect, 0, false, {src[0], src[1]}, src[2]};
  }
  if (instruction.type == isa::Type::kF32) return decode_single(instruction);
  if (!is_word(instruction.type) || instruction.has(isa::kSat) || instruction.has(isa::kRelu)) return std::nullopt;
  return decode_word(instruction);
}

}  // namespace heddle::testbench
