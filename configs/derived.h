// Figures that follow from several keys, and that both the rules and the model need.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "configs/config.h"

namespace heddle {

/// The size of L1 while shared memory has `carveout` bytes.
[[nodiscard]] inline uint32_t l1_bytes_beside(const Config& config, uint32_t carveout) {
  if (config.l1_unified_bytes != 0) return std::min(config.l1_bytes, config.l1_unified_bytes - carveout);
  return config.l1_bytes == 0 ? 0 : config.l1_bytes + config.shared_bytes - carveout;
}

/// One of L2's cycles, in shader cycles.
[[nodiscard]] inline double l2_period(const Config& config) {
  return static_cast<double>(config.clock_mhz) / config.l2_clock_mhz;
}

/// The whole shader cycles that anything takes between an SM and the rest of the GPU.
[[nodiscard]] inline uint32_t link_cycles(const Config& config) {
  return std::max(1U, config.link_latency * config.clock_mhz / config.l2_clock_mhz);
}

/// From a block's end to the dispatcher. A staged SM shows it at its port in the next cycle.
[[nodiscard]] inline uint32_t report_cycles(const Config& config) {
  return link_cycles(config) + (config.staged ? 1 : 0);
}

/// In a staged SM, from an issue until the instruction leaves its collector, unless it is late.
inline constexpr uint32_t kCollectCycles = 7;
/// And the least from a block's arrival until a scheduler can take its first warp.
inline constexpr uint32_t kLeastStartCycles = 3;

/// A staged scheduler's collectors, counting the stages that every instruction passes.
[[nodiscard]] inline uint32_t staged_collectors(const Config& config) {
  const uint32_t issues = (kCollectCycles - 2 + config.issue_width + config.issue_interval - 1) / config.issue_interval;
  return config.operand_collectors - 1 + config.issue_width * issues;
}

/// From a memory instruction's issue to the first cycle in which it can leave the load/store queue.
[[nodiscard]] inline uint32_t queue_cycles(const Config& config) { return config.staged ? kCollectCycles + 3 : 2; }
/// From L1 having the data, by a hit or a response, to its use.
[[nodiscard]] inline uint32_t fill_cycles(const Config& config) { return config.staged ? 12 : 2; }
/// The least for which an instruction keeps the load/store unit.
[[nodiscard]] inline uint32_t access_cycles(const Config& config) {
  return std::max((32 + config.lsu_lanes - 1) / config.lsu_lanes, config.staged ? 2U : 1U);
}

/// The rest of sm.l1.latency: from the start of a look-up until it has the data, or its request leaves the SM. A staged
/// SM also has a cycle in the coalescer, and one at the port for responses.
[[nodiscard]] inline uint32_t l1_lookup_cycles(const Config& config) {
  const uint32_t around = queue_cycles(config) + fill_cycles(config) + (config.staged ? 2 : 0);
  return std::max(config.l1_latency, around + 2) - around;
}
[[nodiscard]] inline uint32_t l1_hit_latency(const Config& config) {
  return l1_lookup_cycles(config) + fill_cycles(config) + (config.staged ? 1 : 0);
}

/// The barrier unit's part of sm.barrier_latency.
[[nodiscard]] inline uint32_t barrier_unit_latency(const Config& config) {
  constexpr uint32_t kAround = kCollectCycles + 2, kLeast = 5;
  return config.staged ? std::max(config.barrier_latency, kAround + kLeast) - kAround : config.barrier_latency;
}

/// Flits that an SM may have on its link or in its port's queue: enough for a credit's round trip, and L1's own queue.
[[nodiscard]] inline uint32_t link_credits(const Config& config) {
  return l1_lookup_cycles(config) + 2 * link_cycles(config) + config.queue_depth + config.l1_queue;
}

/// A pipe is the widest power of two, up to a warp, that divides the lanes and leaves each of its users one.
[[nodiscard]] inline uint32_t pipe_width(uint32_t lanes, uint32_t users) {
  uint32_t width = 32;
  while (lanes != 0 && (width > std::max(1U, lanes / users) || lanes % width != 0)) width /= 2;
  return width;
}

/// However narrow the pipe, a result cannot be used before its last lane has gone in and come out.
[[nodiscard]] inline uint32_t least_pipe_latency(uint32_t width) { return 32 / width + 2; }

/// A staged scheduler has one set of lanes, as wide as all the SP pipes that it can use at once.
[[nodiscard]] inline uint32_t staged_lanes(const Config& config) {
  uint32_t lanes = 0;
  for (const uint32_t all : {config.sp_lanes, config.int_lanes}) {
    const uint32_t width = pipe_width(all, config.schedulers);
    lanes += width * ((all / width + config.schedulers - 1) / config.schedulers);
  }
  return std::min(32U, std::bit_ceil(lanes));
}

/// A staged SM reads a register whole, so not before those lanes have written their last beat of it.
[[nodiscard]] inline uint32_t staged_lanes_latency(const Config& config) {
  constexpr uint32_t kStages = 9;
  return kCollectCycles + kStages + 32 / staged_lanes(config);
}

/// The time on the banks of a warp's access with no conflict. On 1.x that is a pass for each half.
[[nodiscard]] inline uint32_t conflict_free_cycles(const Config& config) {
  return config.shared_pass_cycles * (config.bank_rule == "half_warp_broadcast" ? 2 : 1);
}

[[nodiscard]] inline uint32_t shared_atomic_pass_cycles(const Config& config) {
  return std::max(config.shared_pass_cycles, config.shared_atomic_cycles);
}

/// gpu.cluster_groups, fitted to gpu.sms.
[[nodiscard]] inline std::vector<uint32_t> cluster_group_sizes(const Config& config) {
  std::vector<uint32_t> sizes;
  uint32_t left = config.sms;
  for (const uint32_t size : config.cluster_groups) {
    if (left != 0) left -= sizes.emplace_back(std::min(size, left));
  }
  if (sizes.empty()) return {left};
  for (uint32_t turn = 0; turn < left; ++turn) ++sizes[turn % sizes.size()];
  return sizes;
}

}  // namespace heddle
