#include "testbench/sm/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "configs/derived.h"
#include "isa/exec/device_view.h"
#include "isa/machine/types.h"
#include "testbench/core/port.h"
#include "testbench/units/twins.h"
#include "tlm/sm/fetch/code_source.h"
#include "tlm/sm/fetch/instruction_buffers.h"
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
  require(config.staged, "sm.staged = true");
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
  require(std::has_single_bit(config.register_banks), "sm.register_file.banks to be a power of two");
  require(rows_of(config) <= 4096, "sm.registers to be at most 131072 for each scheduler");
  require(config.shared_bytes < 1U << 18, "sm.shared_memory.bytes to be under 256 KiB");
  require(is_cache(model::CodeSource::lines_in(config, config.instruction_cache_bytes)),
          "sm.instruction_cache.bytes to hold a power of two of instructions, at least 16");
  require(is_cache(config.constant_cache_bytes / 64), "sm.constant_cache.bytes to be a power of two");
  require(config.l1_bytes == 0 ||
              (std::has_single_bit(config.l1_ways) && is_cache(config.l1_bytes / model::kLineBytes / config.l1_ways)),
          "sm.l1.bytes and sm.l1.ways to make powers of two of ways and sets");
  require(config.l1_bytes <= model::kLineBytes << 14 && config.l1_misses < 8190,
          "sm.l1.bytes to be at most 2 MiB, and sm.l1.outstanding_misses under 8190");
  require(config.l1_bytes == 0 || config.l1_policy == "lru_folded", "sm.l1.policy = lru_folded");
  require(config.l1_bytes == 0 || config.l1_contents == "local" || config.fence_invalidates_l1,
          "sm.fence.invalidates_l1 = true");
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
std::string_view lack_of(const isa::Instruction& instruction, const Config& config) {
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
      if (instruction.has(isa::kOnePerBank)) return "atom.cas.spin, which shared sums use from compute capability 5.0";
      if (instruction.space == isa::Space::kShared && instruction.mode_as<isa::AtomicOp>() != isa::AtomicOp::kExch &&
          !is_shared_atomic_type(instruction))
        return "shared atomics on anything but FP32, and integers of 32 or 64 bits";
      // The lanes' results must fit in one line.
      if (instruction.space != isa::Space::kShared &&
          instruction.dst[0].words > (config.coalescing_rule == "sector"              ? 1
                                      : config.coalescing_rule == "segment_half_warp" ? 2
                                                                                      : 4))
        return "global atomics with so wide a result under this sm.lsu.coalescing_rule";
      break;
    default:
      break;
  }
  const auto has_rows = [&](size_t index) { return operand_rows(src[index]) != 0; };
  const bool overlaps = (src[0].words > 2 && has_rows(1)) || (src[1].words > 2 && (has_rows(2) || has_rows(3))) ||
                        src[2].words > 2 || (has_rows(2) && src[2].words > 1 && has_rows(3));
  return overlaps ? "room for so many operands" : "";
}

/// The latencies that the RTL is given. Each has its logic's as its least.
struct Latencies {
  explicit Latencies(const Config& config) {
    const model::PipeLayout pipes = model::lay_out_pipes(config);
    const auto at_least = [&](unsigned wanted, unsigned least, std::string_view key) {
      if (wanted < least) shortfall = fmt::format("{} is {} cycles shorter than the RTL's stages", key, least - wanted);
      return std::max(wanted, least);
    };
    const auto of_pipe = [&](model::Resource kind) { return pipes[index_of(kind)].latency; };
    constexpr unsigned kThroughCoprocessor = kCollectCycles + 11;
    constexpr unsigned kThroughBanks = 10, kThroughGather = 9;
    const unsigned through_lanes = std::max(staged_lanes_latency(config), kThroughCoprocessor);
    sp = at_least(of_pipe(model::Resource::kSp), through_lanes, "sm.sp_latency");
    sfu = at_least(of_pipe(model::Resource::kSfu), std::max(through_lanes, kAroundSfu + 3), "sm.sfu_latency");
    fp64 = at_least(of_pipe(model::Resource::kFp64), kThroughCoprocessor, "sm.fp64_latency");
    tensor = at_least(of_pipe(model::Resource::kTensor), 10, "sm.tensor_latency");
    shared = at_least(parameter_of(shared_memory_unit(), config, "Latency"),
                      std::max(kThroughBanks, shared_atomic_pass_cycles(config) + 3), "sm.shared_memory.latency");
    constant = at_least(model::subtract_to(0, config.constant_latency + std::max(config.constant_interval, 2U) - 2,
                                           queue_cycles(config)),
                        kThroughGather, "sm.constant_cache.latency");
    const unsigned access = model::divide_up(isa::kWarpSize, config.lsu_lanes);
    shuffle = at_least(model::subtract_to(access, config.shuffle_latency + access - 1, queue_cycles(config)), 13,
                       "sm.lsu.shuffle_latency");
  }

  /// Of the SFU's latency: its collector, and the way to the registers with room for others on that.
  static constexpr unsigned kAroundSfu = kCollectCycles + 5;

  unsigned sp, sfu, fp64, tensor, shared, constant, shuffle;
  std::string shortfall;
};

/// The first key that the RTL has no hardware for, and takes as it is in the presets.
std::string_view ignored_key(const Config& c) {
  const std::initializer_list<std::pair<bool, std::string_view>> keys{
      {c.warp_start_interval != 1, "sm.warp_start_interval"},
      {c.staggered_blocks, "sm.staggered_blocks"},
      {c.frees_exited_warps, "sm.frees_exited_warps"},
      {c.divergence_latency != 0, "sm.divergence_latency"},
      {model::InstructionBuffers(c).can_run_dry(), "sm.instruction_buffer.entries"},
      {c.wide_issue_cycles > c.issue_interval, "sm.wide_issue_cycles"},
      {c.branch_issue_cycles > c.issue_interval, "sm.branch_issue_cycles"},
      {c.forwarding_delay != 0, "sm.forwarding_delay"},
      {c.guard_delay != 0, "sm.guard_delay"},
      {c.lsu_global_interval > access_cycles(c), "sm.lsu.global_interval"},
      {c.lsu_texture_interval > access_cycles(c), "sm.lsu.texture_interval"},
      {c.lsu_warp_interval > c.issue_interval, "sm.lsu.warp_interval"},
      {c.lines_per_cycle != 1, "sm.lsu.lines_per_cycle"},
      {c.lsu_warp_pass_cycles != 0, "sm.lsu.warp_pass_cycles"},
      {c.lsu_special_cycles != 0, "sm.lsu.special_register_cycles"},
      {c.lsu_barrier_cycles != 0, "sm.lsu.barrier_cycles"},
      {c.constant_own_path, "sm.constant_cache.own_path"},
      {c.bank_rule == "wide_multicast_8", "sm.shared_memory.bank_rule = wide_multicast_8"},
      {c.bank_rule == "paired_multicast" && c.shared_replay_latency != 0,
       "sm.shared_memory.replay_latency under paired_multicast"},
      {c.bank_map != "linear", "sm.shared_memory.bank_map"},
      {c.l1_bytes != 0 && c.coalescing_rule != "line", "sm.lsu.coalescing_rule with an L1"},
      {c.l1_bytes != 0 && c.l1_write_through, "sm.l1.write_through"},
      {c.write_buffer_lines != 0, "sm.l1.write_buffer_lines"}};
  const auto* const found = std::ranges::find_if(keys, [](const auto& key) { return key.first; });
  return found != keys.end() ? found->second : "";
}

}  // namespace

Parameters parameters_for(const Config& config) {
  constexpr unsigned kSfuStages = 11, kMostPasses = 32, kMostMatrixWork = 16, kTimerBits = 14, kAroundStart = 5;

  const model::PipeLayout pipes = model::lay_out_pipes(config);
  require_supported(config, pipes);
  const model::PipeGroup& sp = pipes[index_of(model::Resource::kSp)];
  const model::PipeGroup& sfu = pipes[index_of(model::Resource::kSfu)];
  const model::PipeGroup& fp64 = pipes[index_of(model::Resource::kFp64)];
  const model::PipeGroup& tensor = pipes[index_of(model::Resource::kTensor)];
  const auto of_shared = [&](std::string_view name) { return parameter_of(shared_memory_unit(), config, name); };
  const auto of_barriers = [&](std::string_view name) { return parameter_of(barrier_unit_unit(), config, name); };
  const Latencies latencies(config);

  // The SFU gets more lanes than its rate needs if its beats would leave too little of its latency for its stages.
  // Lanes that are never idle need more room on the way to the registers.
  const unsigned sp_lanes = staged_lanes(config);
  const unsigned in_sfu = std::max(latencies.sfu - Latencies::kAroundSfu - (sp_lanes == isa::kWarpSize ? 3 : 0), 3U);
  unsigned sfu_lanes = sfu.lanes;
  while (sfu_lanes < isa::kWarpSize && 2 * isa::kWarpSize / sfu_lanes > in_sfu) sfu_lanes *= 2;

  const unsigned tensor_beats = model::matrix_step_cycles(tensor.pipes, config);
  const unsigned half = std::max(latencies.sp, config.half_latency);
  const unsigned index = std::max(latencies.sp, config.special_register_latency);
  const unsigned longest_wait =
      std::max({latencies.sp + sp.interval(), half, index, latencies.sfu, latencies.fp64,
                latencies.tensor + kMostMatrixWork * tensor_beats, latencies.constant, latencies.shuffle,
                l1_hit_latency(config), latencies.shared + kMostPasses * config.shared_replay_latency});
  const unsigned device_fence = config.l2_latency + config.device_fence_cycles;
  const unsigned system_fence =
      device_fence + static_cast<unsigned>(uint64_t{config.system_fence_ns} * config.clock_mhz / 1000);
  require(system_fence + config.block_fence_latency + config.branch_latency + config.fall_through_latency <
              1U << kTimerBits,
          "sm.fence.system_ns and sm.fence.device_cycles to come to under 15,000 cycles");
  return {{"Warps", warps_of(config)},
          {"Blocks", config.max_blocks},
          {"BlockWarps", of_barriers("BlockWarps")},
          {"StartCycles", model::subtract_to(kLeastStartCycles, config.block_start_latency, kAroundStart)},
          {"Schedulers", config.schedulers},
          {"Entries", config.pending_results},
          {"IssueWidth", config.issue_width},
          {"IssueInterval", config.issue_interval},
          {"Policy", parameter_of(warp_scheduler_unit(), config, "Policy")},
          {"GroupSize", config.two_level_group},
          {"QueuePlaces", config.lsu_queue},
          {"MultiplyPasses", config.multiply_passes},
          {"InstructionLines", model::CodeSource::lines_in(config, config.instruction_cache_bytes)},
          {"LinesAhead", model::CodeSource::lines_ahead(config)},
          {"ConstantLines", config.constant_cache_bytes / 64},
          {"ConstantInterval", std::max(config.constant_interval, 2U)},
          {"SpPipes", sp.pipes},
          {"SpBeats", sp.interval()},
          {"SfuBeats", sfu.interval()},
          {"Fp64Pipes", fp64.pipes},
          {"Fp64Beats", fp64.interval()},
          {"TensorBeats", tensor_beats},
          {"FallCycles", config.fall_through_latency},
          {"JumpCycles", config.branch_latency},
          {"BlockFence", config.block_fence_latency},
          {"DeviceFence", device_fence},
          {"SystemFence", system_fence},
          {"SpCycles", latencies.sp},
          {"HalfCycles", half},
          {"IndexCycles", index},
          {"SfuCycles", latencies.sfu},
          {"Fp64Cycles", latencies.fp64},
          {"TensorCycles", latencies.tensor},
          {"SharedCycles", latencies.shared},
          {"ReplayCycles", config.shared_replay_latency},
          {"HitCycles", l1_hit_latency(config)},
          {"ConstantCycles", latencies.constant},
          {"ShuffleCycles", latencies.shuffle},
          {"FillCycles", fill_cycles(config)},
          {"TimerBits", std::min(kTimerBits, value_bits(longest_wait))},
          {"RegisterRows", rows_of(config)},
          {"RegisterBanks", config.register_banks},
          {"Collectors", staged_collectors(config)},
          {"SpLanes", sp_lanes},
          {"SfuLanes", sfu_lanes},
          {"SfuLatency", std::min(in_sfu, isa::kWarpSize / sfu_lanes + 1 + kSfuStages)},
          {"ArrivalCycles", of_barriers("ArrivalCycles")},
          {"BarrierLatency", barrier_unit_latency(config) - 2},
          {"AccessCycles", access_cycles(config)},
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
          {"L1Misses", config.l1_misses}};
}

std::string why_out_of_step(const Config& config) {
  if (const std::string_view key = ignored_key(config); !key.empty())
    return fmt::format("the RTL does not follow {}", key);
  return Latencies(config).shortfall;
}

std::string why_out_of_step(const model::Launch& launch, const Layout& layout, const Config& config) {
  if (std::string reason = why_out_of_step(config); !reason.empty()) return reason;
  if (launch.record.l1_bytes != config.l1_bytes) return "the RTL's L1 does not grow with a smaller carve-out";
  if (launch.eight_byte_banks && config.bank_rule == "wide_multicast") return "the RTL's banks have no eight-byte mode";
  if (layout.blocks < launch.record.blocks_per_sm)
    return "fewer blocks fit once the registers are divided among the schedulers";
  if (isa::changes_device_directly(launch.grid->program()))
    return "a kernel has malloc or free, which cannot run twice";
  return "";
}

std::string_view why_out_of_step(const isa::Instruction& instruction) {
  switch (instruction.opcode) {
    case isa::Opcode::kPrefetch:
      return "the RTL does not prefetch";
    case isa::Opcode::kSleep:
      return "the RTL does not sleep";
    default:
      return "";
  }
}

void refuse(const isa::Program& program, const std::string& reason) {
  throw isa::Fault(isa::FaultKind::kBadPolicy,
                   fmt::format("the sm twin cannot run kernel {}: {}", isa::display_name(program.name), reason));
}

Layout lay_out(const isa::Grid& grid, unsigned most_blocks, const Config& config) {
  const isa::Program& program = grid.program();
  if (program.is_sass()) refuse(program, "it runs only lowered PTX; pass --code ptx");
  if (program.code.size() >= (1U << kPcBits) - 1) refuse(program, "it has too many instructions for a 20-bit address");
  if (program.predicates > kPredicates)
    refuse(program, fmt::format("it has {} predicates, and the RTL {}", program.predicates - 1, kPredicates - 1));
  if (grid.local_bytes() > 1U << 24) refuse(program, "a thread has over 16 MiB of local memory");
  for (const isa::Constant& constant : program.constants) {
    if (constant.kind == isa::Constant::Kind::kLaunch &&
        constant.value > static_cast<uint32_t>(isa::LaunchValue::kStackTop))
      refuse(program, "the RTL has no clusters");
  }
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    if (const std::string_view lack = lack_of(program.code[pc], config); !lack.empty())
      refuse(program,
             fmt::format("the RTL has no {}\n  {}: {}", lack, isa::locate(program, pc), isa::disassemble(program, pc)));
  }

  constexpr unsigned kWidestAccess = 16;
  Layout layout{most_blocks, grid.warps_per_block(),
                model::divide_up(grid.shared_bytes(), kWidestAccess) * kWidestAccess, program.register_rows};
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
