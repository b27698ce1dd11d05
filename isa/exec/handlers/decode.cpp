#include "isa/exec/handlers/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/exec/handlers/lanes.h"

namespace heddle::isa {
namespace {

/// The most that a handler writes to an absent destination.
constexpr uint32_t kDiscardedRows = 4;
constexpr Instruction kEndOfCode;

/// The first family to take an instruction gets it, so those that take only some forms of an opcode come early.
constexpr std::array kFamilies{decode_approximate, decode_float,      decode_half,   decode_integer, decode_bits,
                               decode_comparison,  decode_conversion, decode_memory, decode_control, decode_collective,
                               decode_matrix,      decode_texture,    decode_service};

uint32_t constant_source(size_t row) { return static_cast<uint32_t>(row * sizeof(Row)) | kConstantSource; }

void resolve_operands(const Program& program, const Instruction& instruction, Op& op) {
  op.instruction = &instruction;
  op.guard = static_cast<uint8_t>(instruction.guard.index);
  op.guard_negated = instruction.guard.negate;
  for (unsigned index = 0; index < op.sources.size(); ++index) {
    const Operand& source = instruction.src[index];
    switch (source.kind) {
      case Operand::Kind::kNone:
        op.sources[index] = constant_source(program.constants.size());
        break;
      case Operand::Kind::kRegister:
        op.sources[index] = source.index * sizeof(Row);
        break;
      case Operand::Kind::kPredicate:
        op.sources[index] = source.index;
        break;
      case Operand::Kind::kConstant:
        op.sources[index] = constant_source(source.index);
        break;
    }
    op.negated |= static_cast<unsigned>(source.negate) << index;
    op.absolute |= static_cast<unsigned>(source.absolute) << index;
  }
  const Operand& result = instruction.dst[0];
  const bool in_registers = result.kind == Operand::Kind::kRegister;
  op.destination = in_registers ? result.index : static_cast<uint16_t>(program.register_rows);
  op.words = in_registers ? result.words : 0;
  for (unsigned index = 0; index < instruction.dst.size(); ++index) {
    const Operand& predicate = instruction.dst[index];
    if (predicate.kind == Operand::Kind::kPredicate) op.predicate_destinations[index] = predicate.index;
  }
}

void fall_off_the_end(Warp& warp, const Op& op, LaneMask lanes) {
  warp.fail(FaultKind::kInvalidPc, op, first_lane(lanes), "a thread ran past the last instruction");
}

}  // namespace

Op decode(const Program& program, uint32_t pc, HostCode host_code) {
  Op op;
  resolve_operands(program, program.code[pc], op);
  const Decoder decoder{program.code[pc], op, host_code, constant_source(program.constants.size() + kZeroRows)};
  for (const auto family : kFamilies) {
    op.execute = family(decoder);
    if (op.execute != nullptr) return op;
  }
  throw Error(fmt::format("kernel {}, {}: unsupported form of instruction: {}", display_name(program.name),
                          locate(program, pc), disassemble(program, pc)));
}

Op end_of_code() { return {.execute = fall_off_the_end, .instruction = &kEndOfCode}; }

uint32_t rows_written(const Op& op) { return op.words != 0 ? op.words : kDiscardedRows; }

void run_each_lane(Warp& warp, const Op& op, LaneMask lanes, LaneFunction function) {
  const Instruction& instruction = *op.instruction;
  Row* const destination = warp.destination(op);
  LaneMask values = 0;
  LaneMask flags = 0;
  for (const unsigned lane : EachLane(lanes)) {
    std::array<uint64_t, 4> operands{};
    for (unsigned index = 0; index < operands.size(); ++index) {
      const Operand& source = instruction.src[index];
      if (source.kind == Operand::Kind::kPredicate) {
        operands[index] = warp.read_predicate(source) >> lane & 1U;
      } else if (source.present()) {
        operands[index] = read_lane(&warp.read(source), source.words, lane);
      }
    }
    const LaneResult result = function(instruction, operands[0], operands[1], operands[2], operands[3]);
    if (op.words > 0) destination[0][lane] = static_cast<uint32_t>(result.value);
    if (op.words > 1) destination[1][lane] = static_cast<uint32_t>(result.value >> 32);
    values |= static_cast<LaneMask>(result.value & 1U) << lane;
    flags |= static_cast<LaneMask>(result.flag) << lane;
  }
  warp.set_predicate(op, 0, values, lanes);
  warp.set_predicate(op, 1, flags, lanes);
}

}  // namespace heddle::isa
