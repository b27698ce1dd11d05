#include "tools/report/metrics.h"

#include <fmt/core.h>

#include <algorithm>

#include <array>
#include <cmath>
#include "configs/derived.h"

namespace heddle::report {
namespace {

using model::Counters;
using model::KernelRecord;
using model::Stall;

constexpr double kSectorBytes = 32;
constexpr uint32_t kWarpSize = 32;

constexpr std::array kCounters = {
#define HEDDLE_COUNTER(name, meaning) CounterSpec{#name, &Counters::name, meaning},
#include "generated/counters.def"
#undef HEDDLE_COUNTER
};

constexpr std::array kStalls = {
#define HEDDLE_STALL(enumerator, name, meaning) StallSpec{name, meaning},
#include "tlm/core/stalls.def"
#undef HEDDLE_STALL
};

template <uint64_t Counters::*Part, uint64_t Counters::*Whole>
double share(const KernelRecord& kernel, const Config& /*config*/) {
  return percent(kernel.counters.*Part, kernel.counters.*Whole);
}

constexpr std::array kMetrics = {
    MetricSpec{"nanoseconds", nanoseconds, "Its cycles at the clock that it ran at."},
    MetricSpec{"ipc", ipc, "Warp instructions per cycle of an SM with a resident warp."},
    MetricSpec{"achieved_occupancy_percent", achieved_occupancy_percent,
               "Warp slots in use, on average, in an SM with a resident warp."},
    MetricSpec{"theoretical_occupancy_percent", theoretical_occupancy_percent,
               "Warp slots in use in an SM with `blocks_per_sm` resident blocks."},
    MetricSpec{"l1_hit_percent", share<&Counters::l1_hit_sectors, &Counters::l1_sectors>, "Of L1's sector look-ups."},
    MetricSpec{"l2_hit_percent", share<&Counters::l2_hit_sectors, &Counters::l2_sectors>, "Of L2's sector look-ups."},
    MetricSpec{"constant_hit_percent", share<&Counters::constant_hits, &Counters::constant_accesses>,
               "Of the constant cache's look-ups."},
};

std::string describe_unit(const std::string& unit) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"issue", "instruction issue"},
      {"sp", "the SP pipeline"},
      {"int", "the integer pipeline"},
      {"sfu", "the special-function pipeline"},
      {"fp64", "the FP64 pipeline"},
      {"tensor", "the tensor pipeline"},
      {"warpgroup", "the tensor cores' wgmma"},
      {"cluster", "the links between a cluster's SMs"},
      {"uniform", "the uniform pipeline"},
      {"lsu", "the load/store unit"},
      {"shared_memory", "shared-memory bandwidth"},
      {"l2", "L2 bandwidth"},
      {"dram", "DRAM bandwidth"},
      {"pcie", "PCIe bandwidth"},
  });
  for (const auto& [key, name] : kNames) {
    if (key == unit) return std::string(name);
  }
  return unit;
}

std::string_view describe_stall(Stall stall) {
  switch (stall) {
    case Stall::kWait:
      return "arithmetic latency";
    case Stall::kShortScoreboard:
      return "shared-memory or special-function latency";
    case Stall::kLongScoreboard:
    case Stall::kDrain:
      return "global-memory latency";
    case Stall::kBarrier:
      return "barriers";
    case Stall::kMembar:
      return "memory fences";
    case Stall::kBranchResolving:
      return "branch latency";
    case Stall::kNoInstruction:
      return "starting warps and fetching instructions";
    case Stall::kMathPipeThrottle:
      return "a busy arithmetic pipeline";
    case Stall::kMioThrottle:
      return "the queue to shared memory";
    case Stall::kLgThrottle:
      return "the queue to global memory";
    case Stall::kDispatch:
      return "register-bank conflicts";
    case Stall::kTranslation:
      return "TLB misses";
    case Stall::kWarpgroup:
      return "waiting for wgmma";
    case Stall::kMbarrier:
      return "waiting at mbarriers";
    case Stall::kBulkCopy:
      return "bulk copies";
    case Stall::kClusterBarrier:
      return "cluster barriers";
    case Stall::kRegisters:
      return "waiting for registers";
    case Stall::kNotSelected:
      return "instruction issue";
    default:
      return kStalls[static_cast<size_t>(stall)].name;
  }
}

/// A unit this busy has queues in front of it, so the stalls seen elsewhere are its doing.
constexpr double kSaturatedPercent = 60;

std::string busiest_or_longest_wait(const KernelRecord& kernel, const Config& config) {
  const Counters& counters = kernel.counters;
  const Utilization busiest = std::ranges::max(utilizations(kernel, config), {}, &Utilization::percent);
  const auto* const longest = std::ranges::max_element(counters.stalls);
  const auto stall = static_cast<Stall>(longest - counters.stalls.begin());
  const bool saturated = busiest.percent >= kSaturatedPercent;

  const double conflicts = percent(counters.shared_bank_conflicts, shared_wavefronts(counters));
  const double conflict_time =
      percent(counters.shared_bank_conflicts * config.shared_pass_cycles, counters.sm_active_cycles);
  if (conflicts >= 50 && conflict_time >= std::max(20.0, busiest.percent / 2)) {
    return fmt::format("shared-memory bank conflicts ({:.0f}% of the time)", conflict_time);
  }
  if (saturated) return fmt::format("{} ({:.0f}% of peak)", describe_unit(busiest.unit), busiest.percent);
  return fmt::format("{} ({:.0f}% of warp time)", describe_stall(stall), percent(*longest, counters.warp_cycles));
}

}  // namespace

std::span<const CounterSpec> counter_specs() { return kCounters; }
std::span<const StallSpec> stall_specs() { return kStalls; }
std::span<const MetricSpec> metric_specs() { return kMetrics; }

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }
double percent(double part, double whole) { return 100 * ratio(part, whole); }

double in_nanoseconds(model::Cycle cycles, double clock_mhz) { return 1000 * ratio(cycles, clock_mhz); }
double rounded(double value) { return std::round(value * 1000) / 1000; }

Better better_way(std::string_view figure) {
  if (figure.find("_hit") != std::string_view::npos || figure == "dual_issues") return Better::kMore;
  const bool asked_for = figure.ends_with("_requests") || figure.ends_with("_accesses") || figure == "branches";
  return asked_for || figure == "watts" ? Better::kNeither : Better::kLess;
}

uint64_t shared_wavefronts(const Counters& counters) {
  return counters.shared_load_wavefronts + counters.shared_store_wavefronts + counters.shared_atomic_wavefronts;
}

double nanoseconds(const KernelRecord& kernel, const Config& config) {
  return in_nanoseconds(kernel.duration(), config.clock_mhz);
}

double ipc(const KernelRecord& kernel, const Config& /*config*/) {
  return ratio(kernel.counters.warp_instructions, kernel.counters.sm_active_cycles);
}

double achieved_occupancy_percent(const KernelRecord& kernel, const Config& config) {
  return percent(kernel.counters.warp_cycles * kWarpSize, kernel.counters.sm_active_cycles * config.max_threads);
}

double theoretical_occupancy_percent(const KernelRecord& kernel, const Config& config) {
  const uint32_t warps = (kernel.block[0] * kernel.block[1] * kernel.block[2] + kWarpSize - 1) / kWarpSize;
  return percent(kernel.blocks_per_sm * warps * kWarpSize, config.max_threads);
}

std::vector<Utilization> utilizations(const KernelRecord& kernel, const Config& config) {
  const Counters& counters = kernel.counters;
  const double sm_cycles = counters.sm_active_cycles;
  std::vector<Utilization> units = {
      {"issue", percent(counters.issue_cycles * config.issue_interval, sm_cycles * config.schedulers)}};

  for (const model::PipeRecord& pipe : kernel.pipes) {
    units.push_back({pipe.name, percent(pipe.busy_cycles, sm_cycles * pipe.pipes_per_sm)});
  }
  if (counters.warpgroup_requests != 0)
    units.push_back({"warpgroup", percent(counters.warpgroup_busy_cycles, sm_cycles)});
  if (counters.cluster_flits != 0)
    units.push_back({"cluster", percent(counters.cluster_flits * config.cluster_flit_cycles, sm_cycles)});
  units.push_back({"lsu", percent(counters.lsu_busy_cycles, sm_cycles)});
  const uint64_t passes = shared_wavefronts(counters) + counters.warpgroup_shared_wavefronts;
  units.push_back({"shared_memory", percent(passes * config.shared_pass_cycles, sm_cycles)});

  const double full_cycles = ratio(kernel.dip.pulses, kernel.dip.kept) * kernel.active_cycles;
  const auto add_bandwidth = [&](const char* unit, double bytes, double bytes_per_cycle) {
    units.push_back({unit, percent(bytes, bytes_per_cycle * full_cycles)});
  };
  add_bandwidth("l2", counters.l2_sectors * kSectorBytes,
                config.dram_channels * config.l2_slices_per_channel * config.l2_slice_rate / l2_period(config));
  add_bandwidth("dram", counters.dram_read_bytes + counters.dram_write_bytes,
                config.dram_channels * config.dram_channel_bits / 8.0 * config.dram_data_rate / config.clock_mhz);
  add_bandwidth("pcie", counters.host_link_bytes, config.pcie_bandwidth * 1000 / config.clock_mhz);
  return units;
}

std::string bottleneck(const KernelRecord& kernel, const Config& config) {
  if (kernel.counters.warp_cycles == 0) return "";
  std::string text = busiest_or_longest_wait(kernel, config);
  const auto used = std::ranges::count_if(kernel.blocks_by_sm, [](uint32_t blocks) { return blocks != 0; });
  if (used < config.sms) text += fmt::format("; only {} of {} SMs had a block", used, config.sms);
  return text;
}

}  // namespace heddle::report
