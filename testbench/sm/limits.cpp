#include "testbench/sm/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "configs/derived.h"
#include "isa/machine/types.h"
#include "testbench/core/port.h"
#include "testbench/units/twins.h"
#include "tlm/sm/pipes.h"

namespace heddle::testbench::sm {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds)
    throw std::runtime_error(fmt::format("the sm twin needs {}\nhelp: it runs g80, gt200, gtx480 and gtx460", what));
}

void require_supported(const Config& config, const model::PipeLayout& pipes) {
  const auto pipes_of = [&](model::Resource kind) { return pipes[index_of(kind)].pipes; };
  const auto is_cache = [](unsigned lines) { return lines >= 2 && std::has_single_bit(lines); };
  require(config.divergence == "stack", "sm.divergence = stack");
  require(config.issue_interval >= config.issue_width, "sm.issue_interval to be at least sm.issue_width");
  require(std::has_single_bit(config.schedulers) && warps_of(config) % config.schedulers == 0,
          "sm.schedulers to be a power of two that divides the warps");
  require(warps_of(config) >= 2 * config.schedulers && warps_of(config) <= 64,
          "sm.max_threads to give each scheduler two warps, and to be at most 2048");
  require(config.max_blocks <= 32, "sm.max_blocks to be at most 32");
  require(config.max_threads_per_block <= 1024, "launch.max_threads_per_block to be at most 1024");
  require(config.pending_results <= 16, "sm.pending_results to be at most 16");
  require(pipes_of(model::Resource::kSfu) == 1, "sm.sfu_lanes to make one pipe, with sm.pooled_slow_pipes");
  require(config.int_lanes == 0, "sm.int_lanes = 0");
  require(!config.uniform_datapath, "sm.uniform_datapath = false");
  require(config.register_read_ports == 1, "sm.register_file.read_ports = 1");
  require(!config.reuse_cache, "sm.register_file.reuse_cache = false");
  require(is_cache(config.register_banks), "sm.register_file.banks to be a power of two, at least 2");
  require(rows_of(config) <= 4096, "sm.registers to be at most 131072 for each scheduler");
  require(config.shared_bytes < 1U << 18, "sm.shared_memory.bytes to be under 256 KiB");
  require(is_cache(config.instruction_cache_bytes / 8 / std::max(config.instruction_bytes, 1U)),
          "sm.instruction_cache.bytes to hold a power of two of instructions, at least 16");
  require(is_cache(config.constant_cache_bytes / 64), "sm.constant_cache.bytes to be a power of two");
  require(config.l1_bytes == 0 ||
              (std::has_single_bit(config.l1_ways) && is_cache(config.l1_bytes / model::kLineBytes / config.l1_ways)),
          "sm.l1.bytes and sm.l1.ways to make powers of two of ways and sets");
  require(config.l1_policy == "lru", "sm.l1.policy = lru");
  require(config.prefetcher == "none", "sm.lsu.prefetcher = none");
}

uint32_t parameter_of(const Unit& part, const Config& config, std::string_view name) {
  const Parameters parameters = part.variants(config).front();
  return std::ranges::find(parameters, name, &Parameters::value_type::first)->second;
}

bool is_shared_atomic_type(const isa::Instruction& instruction) {
  const unsigned bits = isa::bits_of(instruction.type);
  return (instruction.type == isa::Type::kF32 || !isa::is_float(instruction.type)) && (bits == 32 || bits == 64) &&
         32U * instruction.src[1].words <= bits;
}

/// Nothing if the RTL has it.
std::string_view lack_of(const isa::Instruction& instruction) {
  using enum isa::Opcode;
  const auto& src = instruction.src;
  if (instruction.space == isa::Space::kSurface) return "surfaces";
  if (instruction.opcode == kSpecial && instruction.mode_as<isa::SpecialRegister>() > isa::SpecialRegister::kVirtualId)
    return "clusters";
  switch (instruction.opcode) {
    case kMma:
      return src[1].words > 2 ? "room for so many operands" : "";
    case kStoreMatrix:
      return "stmatrix";
    case kCopyAsync:
    case kCommitAsync:
    case kWaitAsync:
      return "asynchronous copies";
    case kProxyFence:
      return "proxy fences";
    case kAtomic:
      if (instruction.space == isa::Space::kShared && instruction.mode_as<isa::AtomicOp>() != isa::AtomicOp::kExch &&
          !is_shared_atomic_type(instruction))
        return "shared atomics on anything but FP32, and integers of 32 or 64 bits";
      break;
    default:
      break;
  }
  const auto has_rows = [&](size_t index) {
    return src[index].present() && src[index].kind != isa::Operand::Kind::kPredicate;
  };
  const bool overlaps = (src[0].words > 2 && has_rows(1)) || (src[1].words > 2 && (has_rows(2) || has_rows(3))) ||
                        src[2].words > 2 || (has_rows(2) && src[2].words > 1 && has_rows(3));
  return overlaps ? "room for so many operands" : "";
}

}  // namespace

Parameters parameters_for(const Config& config) {
  // What the stages around a unit take of its latency. A pipe keeps a cycle for each of its stages in any case.
  constexpr unsigned kAroundSfu = 9, kAroundBarrier = 7, kAroundShared = 8, kAroundQueue = 11, kHitCycles = 15,
                     kAroundStart = 10;
  constexpr unsigned kSpStages = 7, kSfuStages = 11, kBarrierStages = 5;
  constexpr unsigned kMostPasses = 32, kMostMatrixWork = 16, kTimerBits = 14;

  const model::PipeLayout pipes = model::lay_out_pipes(config);
  require_supported(config, pipes);
  const model::PipeGroup& sp = pipes[index_of(model::Resource::kSp)];
  const model::PipeGroup& sfu = pipes[index_of(model::Resource::kSfu)];
  const model::PipeGroup& fp64 = pipes[index_of(model::Resource::kFp64)];
  const model::PipeGroup& tensor = pipes[index_of(model::Resource::kTensor)];
  const auto of_shared = [&](std::string_view name) { return parameter_of(shared_memory_unit(), config, name); };
  const auto of_barriers = [&](std::string_view name) { return parameter_of(barrier_unit_unit(), config, name); };

  // A scheduler's one pipe is as wide as all that it can use at once.
  const unsigned sp_lanes =
      std::min(isa::kWarpSize, std::bit_ceil(sp.lanes * model::divide_up(sp.pipes, config.schedulers)));
  // The model's collectors are free as soon as they have read, three cycles before these.
  const unsigned collectors = config.operand_collectors + 3 * config.issue_width / config.issue_interval;
  const unsigned access_cycles = model::divide_up(isa::kWarpSize, config.lsu_lanes);
  const unsigned tensor_beats = model::divide_up(256 * tensor.pipes, config.tensor_rate);
  const unsigned longest_wait = std::max(
      {sp.latency + sp.interval(), config.half_latency, config.special_register_latency, sfu.latency, fp64.latency,
       tensor.latency + kMostMatrixWork * tensor_beats, config.constant_latency, config.shuffle_latency + access_cycles,
       config.shared_latency + kMostPasses * config.shared_replay_latency});
  return {{"Warps", warps_of(config)},
          {"Blocks", config.max_blocks},
          {"BlockWarps", of_barriers("BlockWarps")},
          {"StartWait", model::subtract_to(0, config.block_start_latency, kAroundStart)},
          {"Schedulers", config.schedulers},
          {"Entries", config.pending_results},
          {"IssueWidth", config.issue_width},
          {"IssueInterval", config.issue_interval},
          {"Policy", parameter_of(warp_scheduler_unit(), config, "Policy")},
          {"GroupSize", config.two_level_group},
          {"QueuePlaces", config.lsu_queue},
          {"MultiplyPasses", config.multiply_passes},
          {"InstructionLines", config.instruction_cache_bytes / 8 / std::max(config.instruction_bytes, 1U)},
          {"LinesAhead",
           config.instruction_prefetch_lines * model::kLineBytes / 8 / std::max(config.instruction_bytes, 1U)},
          {"ConstantLines", config.constant_cache_bytes / 64},
          {"SpPipes", sp.pipes},
          {"SpBeats", sp.interval()},
          {"Fp64Pipes", fp64.pipes},
          {"Fp64Beats", fp64.interval()},
          {"TensorBeats", tensor_beats},
          {"FallCycles", config.fall_through_latency},
          {"JumpCycles", config.branch_latency},
          {"SpCycles", sp.latency},
          {"HalfCycles", std::max(sp.latency, config.half_latency)},
          {"IndexCycles", std::max(sp.latency, config.special_register_latency)},
          {"SfuCycles", sfu.latency},
          {"Fp64Cycles", fp64.latency},
          {"TensorCycles", tensor.latency},
          {"SharedWait", model::subtract_to(0, of_shared("Latency"), config.shared_pass_cycles + kAroundShared)},
          {"ReplayCycles", config.shared_replay_latency},
          {"ConstantWait", model::subtract_to(0, config.constant_latency + config.constant_interval - 2, kAroundQueue)},
          {"ShuffleWait", model::subtract_to(0, config.shuffle_latency + access_cycles, kAroundQueue)},
          {"TimerBits", std::min(kTimerBits, value_bits(longest_wait))},
          {"RegisterRows", rows_of(config)},
          {"RegisterBanks", config.register_banks},
          {"Collectors", collectors},
          {"SpLanes", sp_lanes},
          {"SpLatency", isa::kWarpSize / sp_lanes + 1 + kSpStages},
          {"SfuLanes", sfu.lanes},
          {"SfuLatency", model::subtract_to(sfu.interval() + 1 + kSfuStages, sfu.latency, kAroundSfu)},
          {"ArrivalCycles", of_barriers("ArrivalCycles")},
          {"BarrierLatency", model::subtract_to(kBarrierStages, config.barrier_latency, kAroundBarrier)},
          {"AccessCycles", access_cycles},
          {"SharedBanks", config.banks},
          {"SharedBytes", of_shared("Bytes")},
          {"SharedRule", of_shared("Rule")},
          {"SharedPassCycles", config.shared_pass_cycles},
          {"SharedAtomicCycles", of_shared("AtomicCycles")},
          {"CoalescingRule", parameter_of(coalescer_unit(), config, "Rule")},
          {"L1Lines", config.l1_bytes / model::kLineBytes},
          {"L1Ways", config.l1_ways},
          {"L1CachesGlobal", config.l1_contents == "all"         ? 2
                             : config.l1_contents == "read_only" ? 1
                                                                 : 0},
          // Hits take places too, and places come back in order. Both factors are fitted to the model.
          {"L1Tags", std::bit_ceil(std::max(32U, config.l1_misses * (config.l1_bytes == 0 ? 4 : 2)))},
          {"L1Transit", config.l1_bytes == 0 ? 0 : model::subtract_to(0, config.l1_latency, kHitCycles)}};
}

void refuse(const isa::Program& program, const std::string& reason) {
  throw isa::Fault(isa::FaultKind::kBadPolicy,
                   fmt::format("the sm twin cannot run kernel {}: {}", isa::display_name(program.name), reason));
}

Layout lay_out(const model::Launch& launch, const Config& config) {
  const isa::Program& program = launch.grid->program();
  if (program.is_sass()) refuse(program, "it runs only lowered PTX; pass --code ptx");
  if (program.code.size() >= (1U << kPcBits) - 1) refuse(program, "it has too many instructions for a 20-bit address");
  if (program.predicates > kPredicates)
    refuse(program, fmt::format("it has {} predicates, and the RTL {}", program.predicates - 1, kPredicates - 1));
  if (launch.grid->local_bytes() > 1U << 24) refuse(program, "a thread has over 16 MiB of local memory");
  for (const isa::Constant& constant : program.constants) {
    if (constant.kind == isa::Constant::Kind::kLaunch &&
        constant.value > static_cast<uint32_t>(isa::LaunchValue::kStackTop))
      refuse(program, "the RTL has no clusters");
  }
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    if (const std::string_view lack = lack_of(program.code[pc]); !lack.empty())
      refuse(program,
             fmt::format("the RTL has no {}\n  {}: {}", lack, isa::locate(program, pc), isa::disassemble(program, pc)));
  }

  constexpr unsigned kWidestAccess = 16;
  Layout layout{launch.record.blocks_per_sm, launch.grid->warps_per_block(),
                model::divide_up(launch.grid->shared_bytes(), kWidestAccess) * kWidestAccess, program.register_rows};
  const auto fits = [&] {
    const unsigned warps = layout.blocks * layout.warps;
    return warps <= warps_of(config) &&
           model::divide_up(warps, config.schedulers) * layout.registers <= rows_of(config) &&
           layout.blocks * layout.shared_bytes <= config.shared_bytes;
  };
  while (!fits()) --layout.blocks;
  if (layout.blocks == 0) refuse(program, "a block's registers do not fit when they are divided among the schedulers");
  return layout;
}

}  // namespace heddle::testbench::sm
