#include "tlm/sm/kernel_timing.h"

#include <algorithm>
#include <span>
#include <utility>

#include "configs/derived.h"
#include "isa/exec/grid.h"
#include "isa/machine/warpgroup.h"
#include "tlm/core/bits.h"
#include "tlm/sm/control_fields.h"

namespace heddle::model {
namespace {

unsigned matrix_interval(unsigned work, unsigned pipes, const Config& config) {
  return std::min(config.staged ? divide_up(matrix_step_cycles(pipes, config) * work, kMatrixStep)
                                : divide_up(work * pipes, config.tensor_rate),
                  30000U);
}

using isa::Opcode;
using isa::Pipeline;

EntryRun entries_of(const isa::Operand& operand, const isa::Program& program) {
  if (operand.kind == isa::Operand::Kind::kRegister) {
    return {static_cast<uint16_t>(program.predicates + operand.index), operand.words};
  }
  if (operand.kind == isa::Operand::Kind::kPredicate && operand.index != isa::kTruePredicate)
    return {operand.index, std::max<uint16_t>(operand.words, 1)};
  return {};
}

/// A collective may stop to wait for other lanes, so what follows it is not known beforehand.
bool is_collective(Opcode opcode) { return opcode >= Opcode::kShuffle && opcode <= Opcode::kMma; }

bool redirects(Opcode opcode) {
  return is_branch(opcode) || opcode == Opcode::kConverge || opcode == Opcode::kCall ||
         opcode == Opcode::kCallIndirect || opcode == Opcode::kReturn || opcode == Opcode::kExit;
}

bool only_increments(const isa::Instruction& instruction, const isa::Program& program) {
  const isa::Operand& addend = instruction.src[1];
  if (instruction.opcode != Opcode::kAtomic || instruction.mode_as<isa::AtomicOp>() != isa::AtomicOp::kAdd ||
      instruction.dst[0].present() || addend.kind != isa::Operand::Kind::kConstant || addend.words != 1) {
    return false;
  }
  const isa::Constant& constant = program.constants[addend.index];
  return constant.kind == isa::Constant::Kind::kLiteral && constant.value == 1;
}

std::optional<uint32_t> constant_operand_of(const isa::Instruction& instruction, const isa::Program& program) {
  for (const isa::Operand& source : instruction.src) {
    if (source.kind != isa::Operand::Kind::kConstant) continue;
    const isa::Constant& constant = program.constants[source.index];
    if (constant.kind == isa::Constant::Kind::kConstantBank) return constant.value;
  }
  return std::nullopt;
}

struct Path {
  Resource resource;
  Route route;
  Stall result_stall = Stall::kWait;
  unsigned latency = 0;   ///< If longer than its pipeline's.
  unsigned interval = 1;  ///< Of Route::kShuffle.
};

Path path_of(const isa::Instruction& instruction, const Config& config) {
  if (async_route_of(instruction) != AsyncRoute::kNone)
    return {Resource::kNone, Route::kControl, Stall::kShortScoreboard};
  const Resource integer = config.int_lanes != 0 ? Resource::kInteger : Resource::kSp;
  const unsigned lsu_cycles = divide_up(isa::kWarpSize, config.lsu_lanes);
  // A service reads what its warp has stored, so it follows that through the queue.
  const bool queues = config.staged && instruction.opcode == Opcode::kService;
  switch (queues ? Pipeline::kShuffle : instruction.pipeline) {
    case Pipeline::kFloat:
      return {Resource::kSp, Route::kSp};
    case Pipeline::kInteger:
      return {integer, Route::kSp};
    case Pipeline::kIntegerMultiply:
      return {Resource::kMultiplier, Route::kSp};
    case Pipeline::kHalf:
      return {Resource::kSp, Route::kSp, Stall::kWait, config.half_latency};
    case Pipeline::kUniform:
      return {config.uniform_datapath ? Resource::kUniform : integer, Route::kSp};
    case Pipeline::kSpecialRegister:
      if (config.lsu_special_cycles != 0) {
        return {Resource::kMemory, Route::kShuffle, Stall::kShortScoreboard, config.special_register_latency,
                config.lsu_special_cycles};
      }
      return {integer, Route::kSp, Stall::kShortScoreboard, config.special_register_latency};
    case Pipeline::kDouble:
      return {Resource::kFp64, Route::kFp64};
    case Pipeline::kSpecial:
      return {Resource::kSfu, Route::kSfu, Stall::kShortScoreboard};
    case Pipeline::kTensor:
      return {Resource::kTensor, Route::kTensor};
    case Pipeline::kShuffle:
      if (config.constant_own_path && instruction.opcode == Opcode::kMatchAny)
        return {Resource::kNone, Route::kMemory, Stall::kShortScoreboard};
      return {Resource::kMemory, Route::kShuffle, Stall::kShortScoreboard, config.shuffle_latency + lsu_cycles - 1,
              lsu_cycles};
    case Pipeline::kConstant:
      if (config.constant_own_path) return {Resource::kNone, Route::kMemory, Stall::kShortScoreboard};
      return {Resource::kMemory, Route::kShuffle, Stall::kShortScoreboard, config.constant_latency};
    case Pipeline::kMemory: {
      if (config.constant_own_path && instruction.opcode == Opcode::kLoad && !instruction.has(isa::kAcquire) &&
          (instruction.space == isa::Space::kConstant || instruction.space == isa::Space::kParameter)) {
        return {Resource::kNone, Route::kMemory, Stall::kShortScoreboard};
      }
      const bool on_chip = instruction.opcode != Opcode::kCopyAsync && instruction.opcode != Opcode::kTexture &&
                           (instruction.space == isa::Space::kShared || instruction.space == isa::Space::kConstant ||
                            instruction.space == isa::Space::kParameter);
      return {Resource::kMemory, Route::kMemory, on_chip ? Stall::kShortScoreboard : Stall::kLongScoreboard};
    }
    case Pipeline::kBranch:
    case Pipeline::kBarrier:
    case Pipeline::kWarpgroup:
    case Pipeline::kBulk:
      break;
  }
  return {Resource::kNone, redirects(instruction.opcode) ? Route::kBranch : Route::kControl};
}

InstructionTiming time_alone(const isa::Instruction& instruction, const isa::Program& program, const Config& config,
                             const PipeLayout& pipes) {
  InstructionTiming timing;
  timing.instruction = &instruction;
  timing.reads[0] = entries_of(instruction.guard, program);
  for (size_t i = 0; i < instruction.src.size(); ++i) timing.reads[i + 1] = entries_of(instruction.src[i], program);
  for (size_t i = 0; i < instruction.dst.size(); ++i) timing.writes[i] = entries_of(instruction.dst[i], program);
  timing.async_route = async_route_of(instruction);
  if (instruction.opcode == Opcode::kWarpgroupMma) {  // Only wgmma.wait_group guards its sums.
    timing.writes = {};
    timing.reads[3] = {};
  }
  timing.list_entries();
  timing.has_result = timing.written[0] != 0;
  timing.constant_operand = constant_operand_of(instruction, program);
  timing.counts_lanes = only_increments(instruction, program);
  timing.takes_turns = instruction.opcode == Opcode::kAtomic && !timing.counts_lanes;
  timing.acquires = instruction.has(isa::kAcquire) && instruction.opcode != Opcode::kFence;
  timing.off_chip_interval = static_cast<uint8_t>(
      std::max(config.lsu_global_interval, instruction.opcode == Opcode::kTexture ? config.lsu_texture_interval : 1));

  const Path path = path_of(instruction, config);
  timing.resource = path.resource;
  timing.route = path.route;
  timing.result_stall = path.result_stall;
  if (path.resource == Resource::kMemory) {
    timing.throttle_stall = path.result_stall == Stall::kLongScoreboard ? Stall::kLgThrottle : Stall::kMioThrottle;
  }
  timing.stall_count = static_cast<uint8_t>(std::max(config.issue_interval, config.staged ? 2U : 1U));
  timing.taken_stall_count = static_cast<uint16_t>(config.branch_latency);
  if (path.route == Route::kBranch) {
    timing.interval = static_cast<uint16_t>(config.branch_issue_cycles);
    timing.stall_count = static_cast<uint8_t>(std::max(config.issue_interval, config.fall_through_latency));
  } else if (instruction.opcode == Opcode::kNop && path.route == Route::kControl && instruction.mode != 0) {
    timing.stall_count = static_cast<uint8_t>(std::max(config.issue_interval, config.branch_latency));
    timing.stall_count_reason = Stall::kBranchResolving;
  }
  if (path.route == Route::kShuffle) {
    timing.interval = static_cast<uint16_t>(std::max(path.interval, divide_up(isa::kWarpSize, config.lsu_lanes)));
    timing.latency = static_cast<uint16_t>(subtract_to(timing.interval, path.latency, queue_cycles(config)));
  }
  if (path.route == Route::kMemory && timing.has_result)
    timing.extra_latency = static_cast<uint16_t>(config.lsu_warp_pass_cycles * (instruction.dst[0].words - 1));
  const isa::Operand& result = instruction.dst[0];
  const bool to_register = result.kind == isa::Operand::Kind::kRegister && result.index < program.registers_per_thread;
  timing.writes_at_once = to_register && path.route == Route::kSp;
  if (to_register && path.route == Route::kMemory && instruction.space == isa::Space::kShared)
    timing.loaded_pairs = static_cast<uint8_t>(result.words / 2);
  if (index_of(pipe_kind(path.resource)) >= kPipeKinds) return timing;

  const PipeGroup& group = pipes[index_of(pipe_kind(path.resource))];
  timing.first_pipe = static_cast<uint16_t>(group.first);
  const unsigned interval = instruction.opcode == Opcode::kMma
                                ? matrix_interval(matrix_work(instruction), group.pipes, config)
                                : group.interval() * std::max<unsigned>(instruction.passes, 1);
  timing.interval = static_cast<uint16_t>(interval);
  timing.extra_latency =
      static_cast<uint16_t>(interval - group.interval() + subtract_to(0, path.latency, group.latency));
  return timing;
}

/// The time that an SP, integer or FP64 result needs to reach its first user in straight-line code. Hardware
/// that has such delays leaves them to the compiler, which also knows them before the kernel runs.
unsigned forwarding_delay(std::span<const InstructionTiming> code, const Config& config) {
  constexpr size_t kHorizon = 16;  // A user further on does not wait for it anyway.
  const InstructionTiming& producer = code.front();
  if ((producer.route != Route::kSp && producer.route != Route::kFp64) || producer.result_stall != Stall::kWait)
    return 0;
  for (const InstructionTiming& user : code.subspan(1, std::min(code.size() - 1, kHorizon))) {
    if (overlap(producer.writes, std::span(user.reads).first(1))) return config.guard_delay;
    if (overlap(producer.writes, user.reads)) {
      if (user.instruction->opcode == Opcode::kVote) return config.guard_delay;
      return pipe_kind(user.resource) == pipe_kind(producer.resource) ? 0 : config.forwarding_delay;
    }
  }
  return 0;
}

/// Keeps a warp's memory instructions apart, as the compiler's stall counts do.
void space_memory_instructions(std::span<InstructionTiming> code, const Config& config) {
  unsigned since_last = config.lsu_warp_interval;
  for (size_t pc = 0; pc < code.size(); ++pc) {
    const Pipeline pipeline = code[pc].instruction->pipeline;
    if (code[pc].resource == Resource::kMemory && (pipeline == Pipeline::kMemory || pipeline == Pipeline::kShuffle)) {
      if (since_last < config.lsu_warp_interval) code[pc - 1].stall_count += config.lsu_warp_interval - since_last;
      since_last = 0;
    }
    since_last += code[pc].stall_count;
  }
}

/// A lowered product counts from its last instruction, for only then has its warp read all of shared memory's part.
void count_product_columns(std::span<InstructionTiming> code) {
  InstructionTiming* previous = nullptr;
  for (InstructionTiming& timing : code) {
    if (timing.instruction->opcode != Opcode::kWarpgroupMma) continue;
    const isa::WarpgroupProduct product(*timing.instruction);
    if (product.first_column != 0 && previous != nullptr) previous->product_columns = 0;
    timing.product_columns = static_cast<uint16_t>(product.first_column + product.columns);
    previous = &timing;
  }
}

unsigned fixed_latency(const InstructionTiming& timing, const Config& config, const PipeLayout& pipes) {
  const unsigned kind = index_of(pipe_kind(timing.resource));
  if (kind < kPipeKinds) return pipes[kind].latency + timing.extra_latency;
  return timing.route == Route::kShuffle ? timing.latency : config.sp_latency;
}

std::array<uint32_t, 4> rows_to_prefetch(const InstructionTiming& timing) {
  constexpr uint32_t kRowBytes = sizeof(isa::Row);
  const isa::Op& op = *timing.op;
  const uint32_t destination = op.destination * kRowBytes;
  // A constant or a predicate is at no row's offset.
  const auto source = [&](unsigned index) {
    return op.sources[index] % kRowBytes == 0 ? op.sources[index] : destination;
  };
  if (timing.route != Route::kMemory) return {source(0), source(1), source(2), destination};
  const bool wide_address = timing.instruction->src[0].words > 1;
  return {source(0), wide_address ? source(0) + kRowBytes : destination + kRowBytes * (op.words / 2), source(1),
          destination};
}

bool may_pair(const InstructionTiming& first, const InstructionTiming& second) {
  const bool goes_straight_on =
      first.resource != Resource::kNone && !is_collective(first.instruction->opcode) && !first.acquires;
  const bool both_queue = first.resource == Resource::kMemory && second.resource == Resource::kMemory;
  const bool one_result_each = first.results < 2 && second.results < 2;
  return goes_straight_on && second.resource != Resource::kNone && !both_queue && one_result_each &&
         !overlap(first.writes, second.reads) && !overlap(first.writes, second.writes);
}

}  // namespace

unsigned matrix_work(const isa::Instruction& instruction) {
  constexpr std::array<unsigned, 6> kProducts{8 * 8 * 4, 8 * 8 * 16, 16 * 8 * 4, 16 * 8 * 8, 16 * 8 * 16, 16 * 8 * 32};
  const unsigned products = kProducts.at(instruction.mode);
  switch (instruction.source_type) {
    case isa::Type::kF64:
      return products * 16;
    case isa::Type::kTf32:
      return products * 2;
    case isa::Type::kF16:
    case isa::Type::kBf16:
      return products;
    default:
      return products / 2;
  }
}

AsyncRoute async_route_of(const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (instruction.pipeline == Pipeline::kWarpgroup || opcode == Opcode::kSetRegisters) return AsyncRoute::kWarpgroup;
  if (instruction.pipeline == Pipeline::kBulk) return AsyncRoute::kBulk;
  if (opcode == Opcode::kMbarrier || opcode == Opcode::kStoreAsync) return AsyncRoute::kMbarrier;
  return opcode == Opcode::kClusterArrive || opcode == Opcode::kClusterWait ? AsyncRoute::kCluster : AsyncRoute::kNone;
}

bool overlap(std::span<const EntryRun> these, std::span<const EntryRun> those) {
  return std::ranges::any_of(these, [&](EntryRun a) {
    return std::ranges::any_of(
        those, [&](EntryRun b) { return std::max(a.first, b.first) < std::min(a.first + a.count, b.first + b.count); });
  });
}

void InstructionTiming::list_entries() {
  if (writes[0].count == 0 || overlap(std::span(writes).first(1), std::span(writes).last(1)))
    writes[0] = std::exchange(writes[1], {});
  results = (writes[0].count != 0 ? 1 : 0) + (writes[1].count != 0 ? 1 : 0);
  entries = {};
  written = {};
  const auto list = [](std::span<const EntryRun> runs, std::span<uint16_t> into, size_t listed) {
    for (const EntryRun run : runs) {
      for (unsigned i = 0; i < run.count; ++i, ++listed) {
        if (listed < into.size()) into[listed] = static_cast<uint16_t>(run.first + i);
      }
    }
    return listed;
  };
  many_entries = list(writes, entries, list(reads, entries, 0)) > entries.size();
  many_written = list(writes, written, 0) > written.size();
}

KernelTiming::KernelTiming(const isa::Executable& executable, const Config& config) {
  const isa::Program& program = executable.program();
  const PipeLayout pipes = lay_out_pipes(config);
  scoreboard_entries = program.predicates + program.register_rows;
  code.reserve(program.code.size());
  const std::vector<std::array<BankReads, 2>> bank_reads = plan_bank_reads(program, config);
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    InstructionTiming& timing = code.emplace_back(time_alone(program.code[pc], program, config, pipes));
    timing.pc = pc;
    timing.bank_reads = bank_reads[pc];
    timing.op = &executable.op(pc);
    timing.prefetched = rows_to_prefetch(timing);
    uses_async_units |= timing.async_route != AsyncRoute::kNone;
  }
  if (uses_async_units) count_product_columns(code);
  if (!program.is_sass()) space_memory_instructions(code, config);
  for (size_t pc = 0; pc + 1 < code.size(); ++pc) {
    code[pc].extra_latency += static_cast<uint16_t>(forwarding_delay(std::span(code).subspan(pc), config));
    code[pc].pairs_with_next = config.issue_width > 1 && may_pair(code[pc], code[pc + 1]) &&
                               (!config.staged || (pc % 2 == 0 && pc != 0 && !code[pc + 1].acquires));
  }
  if (program.is_sass()) follow_control_fields(code, config);
  for (InstructionTiming& timing : code) timing.latency = static_cast<uint16_t>(fixed_latency(timing, config, pipes));
}

}  // namespace heddle::model
