#include "tlm/sm/run_ahead_plan.h"

#include <algorithm>
#include <optional>

#include "tlm/sm/shared_banks.h"

namespace heddle::model {
namespace {

using isa::Opcode;

Ahead ahead_of(const isa::Instruction& instruction, Route route) {
  switch (instruction.opcode) {
    case Opcode::kSpecial:
      if (instruction.mode_as<isa::SpecialRegister>() >= isa::SpecialRegister::kClock) return Ahead::kAtIssue;
      return route == Route::kShuffle ? Ahead::kShuffle : Ahead::kFixed;
    case Opcode::kLoad:
    case Opcode::kStore:
    case Opcode::kLoadMatrix:
    case Opcode::kStoreMatrix: {
      const bool plain = !instruction.has(isa::kStrong) && !instruction.has(isa::kBypassL1);
      return plain && instruction.space == isa::Space::kShared ? Ahead::kShared : Ahead::kAtIssue;
    }
    default:
      if (route == Route::kBranch) return Ahead::kBranch;
      if (route == Route::kMemory || (instruction.opcode >= Opcode::kLoad && !is_collective(instruction.opcode)))
        return Ahead::kAtIssue;
      return route == Route::kShuffle ? Ahead::kShuffle : Ahead::kFixed;
  }
}

/// Of a load that every lane makes from the same place, by the constant cache's own path.
std::optional<uint32_t> parameter_offset(const InstructionTiming& timing, const isa::Program& program) {
  const isa::Instruction& load = *timing.instruction;
  if (timing.route != Route::kMemory || timing.resource != Resource::kNone || load.space != isa::Space::kParameter ||
      load.guard.index != isa::kTruePredicate || load.guard.negate ||
      load.src[0].kind != isa::Operand::Kind::kConstant) {
    return std::nullopt;
  }
  const isa::Constant& base = program.constants[load.src[0].index];
  if (base.kind != isa::Constant::Kind::kLiteral) return std::nullopt;
  return static_cast<uint32_t>(base.value) + static_cast<uint32_t>(load.offset);
}

/// Unrolled code often makes shared accesses that differ only by a constant. Looks back from the last of `code`.
uint8_t find_same_banks(std::span<const InstructionTiming> code, uint32_t period) {
  constexpr size_t kHorizon = 64;
  const InstructionTiming& access = code.back();
  const isa::Instruction& own = *access.instruction;
  if (access.ahead != Ahead::kShared || access.needs_whole_warp) return 0;
  const auto same = [](const isa::Operand& a, const isa::Operand& b) {
    return a.kind == b.kind && a.index == b.index && a.words == b.words && a.negate == b.negate;
  };
  uint8_t distance = 0;
  for (size_t back = 2; back <= std::min(code.size(), kHorizon); ++back) {
    const InstructionTiming& before = code[code.size() - back];
    if (before.ahead > Ahead::kShared || overlap(before.writes, std::span(access.reads).first(2))) break;
    if (before.ahead != Ahead::kShared) continue;
    ++distance;
    const isa::Instruction& other = *before.instruction;
    if (!before.needs_whole_warp && same(other.guard, own.guard) && same(other.src[0], own.src[0]) &&
        before.op->bytes == access.op->bytes && (access.op->immediate - before.op->immediate) % period == 0) {
      return distance;
    }
  }
  return 0;
}

void list_next_rows(std::span<const InstructionTiming> code, std::vector<uint16_t>& rows) {
  constexpr size_t kHorizon = 48;
  constexpr size_t kMostRows = 24;  // The host drops prefetches beyond about as many.
  const size_t first = rows.size();
  const auto add = [&](const isa::Operand& operand) {
    if (operand.kind != isa::Operand::Kind::kRegister) return;
    for (uint16_t row = operand.index; row < operand.index + operand.words; ++row) {
      const auto listed = std::span(rows).subspan(first);
      if (listed.size() < kMostRows && std::ranges::find(listed, row) == listed.end()) rows.push_back(row);
    }
  };
  for (const InstructionTiming& timing : code.first(std::min(code.size(), kHorizon))) {
    const Opcode opcode = timing.instruction->opcode;
    if (opcode == Opcode::kBarrier || (timing.ahead == Ahead::kAtIssue && &timing != code.data())) return;
    std::ranges::for_each(timing.instruction->src, add);
    std::ranges::for_each(timing.instruction->dst, add);
    if (timing.route == Route::kBranch && timing.reads[0].count == 0) return;
  }
}

}  // namespace

void plan_run_ahead(std::span<InstructionTiming> code, const isa::Program& program, const Config& config,
                    std::vector<uint16_t>& rows) {
  for (InstructionTiming& timing : code) {
    const Opcode opcode = timing.instruction->opcode;
    timing.ahead = ahead_of(*timing.instruction, timing.route);
    if (const std::optional<uint32_t> offset = parameter_offset(timing, program)) {
      timing.ahead = Ahead::kParameter;
      timing.parameter_offset = *offset;
    }
    timing.needs_whole_warp = is_collective(opcode) || opcode == Opcode::kLoadMatrix || opcode == Opcode::kStoreMatrix;
  }
  const uint32_t period = SharedBanks(config).period();
  std::vector<size_t> starts{rows.size()};
  for (size_t pc = 0; pc < code.size(); ++pc) {
    code[pc].same_banks_as = find_same_banks(code.first(pc + 1), period);
    const bool may_start_run =
        pc == 0 || code[pc].ahead >= Ahead::kBranch || code[pc - 1].instruction->opcode == Opcode::kBarrier;
    list_next_rows(code.subspan(pc, may_start_run ? std::dynamic_extent : 1), rows);
    starts.push_back(rows.size());
  }
  for (size_t pc = 0; pc < code.size(); ++pc)
    code[pc].next_rows = std::span(rows).subspan(starts[pc], starts[pc + 1] - starts[pc]);
}

}  // namespace heddle::model
