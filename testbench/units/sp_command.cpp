#include "testbench/units/sp_command.h"

#include <algorithm>

#include "isa/machine/types.h"

namespace heddle::testbench {
namespace {

using isa::Instruction;
using isa::Operand;
using enum isa::Opcode;
using Decoded = std::optional<SpCommand>;

constexpr unsigned kModeWraps = 1;
constexpr unsigned kModeWord = 2;
constexpr unsigned kModeHigh = 4;
constexpr unsigned kModeSaturates = 4;
constexpr unsigned kFlagTable = 8;  ///< Where the mode has it.

constexpr Operand kTrue{isa::kTruePredicate, Operand::Kind::kPredicate, 1};

/// The truth tables of the first two of three inputs, as lop3 has them.
constexpr unsigned kFirst = 0xf0;
constexpr unsigned kSecond = 0xcc;
/// The relations for which a Comparison holds: less, equal, greater and unordered, from bit 0 up.
constexpr std::array<uint8_t, 14> kRelationSets{0b0010, 0b0101, 0b0001, 0b0011, 0b0100, 0b0110, 0b1010,
                                                0b1101, 0b1001, 0b1011, 0b1100, 0b1110, 0b0111, 0b1000};

bool is_predicate(const Operand& operand) { return operand.kind == Operand::Kind::kPredicate; }
Operand if_predicate(const Operand& operand) { return is_predicate(operand) ? operand : Operand{}; }

Operand negated(Operand operand) {
  operand.negate = !operand.negate;
  return operand;
}

unsigned combining_mode(const Instruction& instruction) {
  constexpr std::array<unsigned, 4> kTables{kFirst, kFirst & kSecond, kFirst | kSecond, kFirst ^ kSecond};
  return kTables.at(static_cast<size_t>(instruction.combine)) << kFlagTable;
}

std::optional<unsigned> truth_table(const Instruction& instruction) {
  switch (instruction.opcode) {
    case kMov:
      return kFirst;
    case kAnd:
      return kFirst & kSecond;
    case kOr:
      return kFirst | kSecond;
    case kXor:
      return kFirst ^ kSecond;
    case kNot:
      return 0xff ^ kFirst;
    case kLop3:
    case kPlop3:
      return instruction.mode;
    default:
      return std::nullopt;
  }
}

bool is_plain_integer(isa::Type type) {
  const unsigned bits = isa::bits_of(type);
  return isa::is_integer(type) && type != isa::Type::kU16x2 && type != isa::Type::kS16x2 && bits >= 16 && bits <= 64;
}

Decoded decode_comparison(const Instruction& instruction) {
  const isa::Type type = instruction.source_type;
  if (!is_plain_integer(type) && type != isa::Type::kF32) return std::nullopt;
  const auto& src = instruction.src;
  const bool goes_on = instruction.opcode == kSetpExtended;
  return SpCommand{.op = type == isa::Type::kF32 ? SpOp::kFloatCompare
                         : goes_on               ? SpOp::kCompareOn
                                                 : SpOp::kCompare,
                   .sources = {src[0], src[1]},
                   .predicates = {src[2], {}, if_predicate(src[3])},
                   .mode = combining_mode(instruction) | kRelationSets.at(instruction.mode),
                   .bits = isa::bits_of(type),
                   .is_signed = isa::is_signed(type),
                   .flags = instruction.dst};
}

Decoded decode_predicate_logic(const Instruction& instruction) {
  const auto& src = instruction.src;
  const std::optional<unsigned> table = truth_table(instruction);
  const auto reads_a_sign = [](const Operand& source) { return source.present() && !is_predicate(source); };
  if (!table || std::any_of(src.begin(), src.begin() + 3, reads_a_sign)) return std::nullopt;
  return SpCommand{.op = SpOp::kPredicates,
                   .predicates = {src[1], src[2], src[0]},
                   .mode = *table << kFlagTable | (instruction.opcode == kPlop3 ? instruction.offset & 0xff : 0),
                   .flags = instruction.dst};
}

/// The predicate under which a kMin, a kMax or a kMinMax takes the lesser.
Operand takes_least(const Instruction& instruction) {
  return instruction.opcode == kMinMax ? instruction.src[2] : instruction.opcode == kMin ? kTrue : negated(kTrue);
}

Decoded decode_single(const Instruction& instruction) {
  const auto& src = instruction.src;
  const unsigned mode = static_cast<unsigned>(instruction.rounding) | (instruction.has(isa::kSat) ? kModeSaturates : 0);
  Operand magnitude = src[0];
  magnitude.absolute = true;
  magnitude.negate = false;
  switch (instruction.opcode) {
    case kAdd:
      return SpCommand{SpOp::kFloatAdd, {src[0], src[1]}, {}, mode};
    case kSub:
      return SpCommand{SpOp::kFloatAdd, {src[0], negated(src[1])}, {}, mode};
    case kMul:
      return SpCommand{SpOp::kFloatMultiply, {src[0], src[1]}, {}, mode};
    case kFma:
      return SpCommand{SpOp::kFloatFma, {src[0], src[1], src[2]}, {}, mode};
    case kAbs:
      return SpCommand{SpOp::kFloatExtreme, {magnitude, magnitude}};
    case kNeg:
      return SpCommand{SpOp::kFloatExtreme, {negated(src[0]), negated(src[0])}};
    case kMin:
    case kMax:
    case kMinMax:
      if (instruction.has(isa::kPropagateNan) || instruction.has(isa::kXorSignAbs)) return std::nullopt;
      return SpCommand{SpOp::kFloatExtreme, {src[0], src[1]}, {takes_least(instruction)}};
    default:
      return std::nullopt;
  }
}

/// Its `offset` names the predicates.
SpCommand decode_carries(const Instruction& instruction) {
  const auto named = [&](unsigned byte) {
    const auto field = static_cast<uint32_t>(instruction.offset) >> 8 * byte;
    return Operand{static_cast<uint16_t>(field & 0x7fU), Operand::Kind::kPredicate, 1, (field & 0x80U) != 0};
  };
  const auto& src = instruction.src;
  SpCommand command{SpOp::kAdd, {src[0], src[1], src[2]}, {named(2), named(3)}};
  auto* flag = command.flags.begin();
  for (const unsigned byte : {0U, 1U}) {
    if (named(byte).index != isa::kTruePredicate) *flag++ = {named(byte).index, Operand::Kind::kPredicate, 1};
  }
  return command;
}

Decoded decode_product(const Instruction& instruction) {
  const auto& src = instruction.src;
  const bool carries_out = instruction.opcode == kMad && instruction.dst[1].present();
  if (isa::bits_of(instruction.type) == 64 || src[0].negate || src[1].negate || (carries_out && src[2].negate))
    return std::nullopt;
  SpCommand command{SpOp::kMultiplyLow, {src[0], src[1], src[2]}, {if_predicate(src[3])}};
  if (instruction.has(isa::kHigh) && instruction.opcode != kMadCarry) {
    command.op = SpOp::kMultiplyHigh;
  } else if (instruction.has(isa::kHigh) || instruction.has(isa::kWide)) {
    command.op = SpOp::kMultiplyWide;
    command.mode = instruction.has(isa::kWide) ? 0 : kModeHigh;
  }
  return command;
}

/// Those whose a and b have the instruction's type.
Decoded decode_typed(const Instruction& instruction) {
  const auto& src = instruction.src;
  const bool is_word = isa::bits_of(instruction.type) != 64;
  switch (instruction.opcode) {
    case kAdd:
      return SpCommand{SpOp::kAdd, {src[0], src[1]}, {if_predicate(src[2])}};
    case kSub:
      if (!is_predicate(src[2]) && !instruction.dst[1].present())
        return SpCommand{SpOp::kAdd, {src[0], negated(src[1])}};
      return SpCommand{SpOp::kSubtract, {src[0], src[1]}, {if_predicate(src[2])}};
    case kAdd3:
      return SpCommand{SpOp::kAdd, {src[0], src[1], src[2]}};
    case kNeg:
      return SpCommand{SpOp::kAdd, {negated(src[0])}};
    case kShiftAdd:
      return SpCommand{SpOp::kShiftAdd, {src[0], src[1], src[2]}, {}, kModeWraps | (is_word ? kModeWord : 0)};
    case kMul:
    case kMad:
    case kMadCarry:
      return decode_product(instruction);
    case kMin:
    case kMax:
    case kMinMax:
      return SpCommand{SpOp::kExtreme, {src[0], src[1]}, {takes_least(instruction)}};
    case kAbs:
      return SpCommand{SpOp::kAbsolute, {src[0]}};
    case kShl:
    case kShr:
      return SpCommand{instruction.opcode == kShl ? SpOp::kShiftLeft : SpOp::kShiftRight, {src[0], {}, src[1]}};
    default:
      if (const std::optional<unsigned> table = truth_table(instruction)) {
        return SpCommand{
            SpOp::kLogic, {src[0], src[1], src[2]}, {if_predicate(src[3])}, combining_mode(instruction) | *table};
      }
      return std::nullopt;
  }
}

/// Those that shift a pair of registers.
SpCommand decode_funnel(const Instruction& instruction) {
  const auto& src = instruction.src;
  SpCommand command{.op = SpOp::kShiftLeft, .sources = {src[0], {}, src[2]}, .bits = 64, .a_high = src[1]};
  command.mode = kModeWord | (instruction.has(isa::kWrap) ? kModeWraps : 0) |
                 (instruction.opcode == kShfL || instruction.has(isa::kHigh) ? kModeHigh : 0);
  if (instruction.opcode == kShiftAddCarry) {
    command.op = SpOp::kShiftAdd;
    command.sources = {src[0], src[1]};
    command.predicates = {src[3]};
    command.a_high = src[2];
    command.count = instruction.mode % 32;
    command.is_signed = instruction.type == isa::Type::kS32;
    command.bits = command.is_signed ? 32 : 64;
    command.flags = {instruction.dst[1]};
  } else if (instruction.opcode == kShfR || (instruction.opcode == kShfWide && instruction.mode == 0)) {
    command.op = SpOp::kShiftRight;
    command.is_signed = instruction.opcode == kShfWide && isa::is_signed(instruction.type);
  }
  if (instruction.opcode == kShfWide && isa::bits_of(instruction.type) == 64) command.mode &= ~kModeWord;
  return command;
}

Decoded decode_integer(const Instruction& instruction) {
  if (!is_plain_integer(instruction.type) || instruction.has(isa::kSat) || instruction.has(isa::kRelu))
    return std::nullopt;
  Decoded command = decode_typed(instruction);
  if (!command) return std::nullopt;
  command->bits = isa::bits_of(instruction.type);
  command->is_signed =
      command->op == SpOp::kAbsolute ||
      (isa::is_signed(instruction.type) && command->op != SpOp::kLogic && command->op != SpOp::kShiftLeft);
  command->flags = {instruction.dst[1]};
  return command;
}

Decoded decode_any(const Instruction& instruction) {
  const auto& src = instruction.src;
  const unsigned moved_bits = 32 * instruction.dst[0].words;
  if (instruction.opcode == kSetp || instruction.opcode == kSetpExtended) return decode_comparison(instruction);
  if (is_predicate(instruction.dst[0]) || instruction.opcode == kPlop3) return decode_predicate_logic(instruction);
  switch (instruction.opcode) {
    case kMov:
    case kSelp:
      if (moved_bits > 64 || is_predicate(src[0])) return std::nullopt;
      return SpCommand{SpOp::kSelect, {src[0], src[1]}, {instruction.opcode == kMov ? kTrue : src[2]}, 0, moved_bits};
    case kSelectSigned:
      return SpCommand{SpOp::kFloatSelect, {src[0], src[1]}, {src[2]}};
    case kPrmt:
      if (instruction.mode_as<isa::PermuteMode>() != isa::PermuteMode::kDefault) return std::nullopt;
      return SpCommand{SpOp::kPermute, {src[0], src[1], src[2]}};
    case kAddCarries:
      return decode_carries(instruction);
    case kShfL:
    case kShfR:
    case kShfWide:
    case kShiftAddCarry:
      return decode_funnel(instruction);
    default:
      return instruction.type == isa::Type::kF32 ? decode_single(instruction) : decode_integer(instruction);
  }
}

}  // namespace

std::optional<SpCommand> decode_for_sp(const Instruction& instruction) {
  if (std::ranges::any_of(instruction.src, [](const Operand& source) { return source.part != isa::kWhole; }))
    return std::nullopt;
  const Decoded command = decode_any(instruction);
  const bool writes_one_predicate_twice =
      command && command->flags[1].present() && command->flags[0].index == command->flags[1].index;
  return writes_one_predicate_twice ? std::nullopt : command;
}

}  // namespace heddle::testbench
