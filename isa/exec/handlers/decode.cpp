#include "isa/exec/handlers/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/exec/handlers/lanes.h"

namespace heddle::isa {
namespace {

constexpr Instruction kEndOfCode;

/// The first family to take an instruction gets it, so those that take only some forms of an opcode come early.
constexpr std::array kFamilies{decode_approximate, decode_float,      decode_half,       decode_integer,
                               decode_bits,        decode_comparison, decode_conversion, decode_memory,
                               decode_control,     decode_collective, decode_matrix,     decode_texture,
                               decode_service,     decode_carries,    decode_selection,  decode_predicates,
                               decode_convergence, decode_warpgroup,  decode_bulk};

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

bool has_parts(const Instruction& instruction) {
  return std::ranges::any_of(instruction.src, [](const Operand& source) { return source.part != kWhole; });
}

void take_parts(Warp& warp, const Op& op, LaneMask lanes) {
  for (unsigned index = 0; index < op.sources.size(); ++index) {
    const Operand& source = op.instruction->src[index];
    if (source.part == kWhole) continue;
    const unsigned which = source.part % kAbsoluteHalves;
    const unsigned low_shift = which > kLowHalfTwice ? 16 : which % kLowHalfTwice * 8;
    const unsigned high_shift = which == kLowHalfTwice || which == kSwappedHalves ? 0 : 16;
    const uint32_t kept = (source.part & kAbsoluteHalves) != 0 ? 0x7fff'7fff : ~0U;
    const uint32_t flipped =
        ((source.part & kNegatedLowHalf) != 0 ? 0x8000 : 0) | ((source.part & kNegatedHighHalf) != 0 ? kSignBit : 0);
    const Row& whole = warp.read(source);
    Row part;
    HEDDLE_ALL_LANES(lane) {
      part[lane] = (((whole[lane] >> low_shift & 0xffffU) | whole[lane] >> high_shift << 16) & kept) ^ flipped;
    }
    write_row(warp.scratch()[index], part, kAllLanes);
  }
  op.on_parts(warp, op, lanes);
}

void read_parts_first(const Decoder& decoder) {
  decoder.op.on_parts = std::exchange(decoder.op.execute, decoder.vectorised<take_parts>());
}

bool may_be_global(const Instruction& instruction) {
  if (instruction.pipeline != Pipeline::kMemory) return instruction.opcode == Opcode::kBulkCopy;
  return instruction.space == Space::kGlobal || instruction.space == Space::kGeneric ||
         instruction.space == Space::kSurface || instruction.opcode == Opcode::kCopyAsync;
}

void fall_off_the_end(Warp& warp, const Op& op, LaneMask lanes) {
  warp.fail(FaultKind::kInvalidPc, op, first_lane(lanes), "a thread ran past the last instruction");
}

}  // namespace

Op decode(const Program& program, uint32_t pc, HostCode host_code) {
  Op op;
  resolve_operands(program, program.code[pc], op);
  op.may_be_global = may_be_global(program.code[pc]);
  const Decoder decoder{program.code[pc], op, host_code, constant_source(program.constants.size() + kZeroRows),
                        static_cast<uint32_t>((program.register_rows + kSpareRows) * sizeof(Row))};
  const bool takes_parts = has_parts(decoder.instruction) && !is_memory(decoder.instruction.opcode);
  for (unsigned index = 0; index < op.sources.size(); ++index) {
    if (decoder.instruction.src[index].part != kWhole) op.sources[index] = decoder.scratch_source(index);
  }
  for (const auto family : kFamilies) {
    op.execute = family(decoder);
    if (op.execute == nullptr) continue;
    if (takes_parts) read_parts_first(decoder);
    return op;
  }
  throw Error(fmt::format("kernel {}, {}: unsupported form of instruction: {}", display_name(program.name),
                          locate(program, pc), disassemble(program, pc)));
}

Op end_of_code() {
  Op op;
  op.execute = fall_off_the_end;
  op.instruction = &kEndOfCode;
  return op;
}

uint32_t spare_rows(const Op& op) {
  if (op.indexed || has_parts(*op.instruction)) return 2 * kSpareRows;
  return op.words == 0 ? kSpareRows : 0;
}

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
        operands[index] =
            read_lane(source.part != kWhole ? warp.scratch() + index : &warp.read(source), source.words, lane);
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
