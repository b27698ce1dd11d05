// The configuration gives load-to-use latencies. This shares them out over the stages on a load's way.
#pragma once

#include <cmath>

#include "configs/config.h"
#include "tlm/core/bits.h"

namespace heddle::model {

/// From a memory instruction's issue to the first cycle in which it can leave the load/store queue.
inline constexpr unsigned kQueueCycles = 2;
/// From a response's arrival at L1 to the use of its data.
inline constexpr unsigned kFillCycles = 2;
/// One cycle each in the cluster's request port and in its response port.
inline constexpr unsigned kCrossbarCycles = 2;

/// From a look-up that hits in L1 to the use of its data.
[[nodiscard]] inline unsigned l1_hit_latency(const Config& config) {
  return subtract_to(1, config.l1_latency, kQueueCycles);
}

/// Inside an L2 slice, from a hit or a fill to its response.
[[nodiscard]] inline unsigned slice_latency(const Config& config) {
  return subtract_to(1, config.l2_latency, kQueueCycles + 2 * config.link_latency + kCrossbarCycles + kFillCycles);
}

[[nodiscard]] inline unsigned row_miss_cycles(const Config& config) {
  return static_cast<unsigned>(std::lround(config.dram_row_miss_ns * config.clock_mhz / 1000));
}

/// From a read's turn on a channel's bus to its fill.
[[nodiscard]] inline unsigned channel_latency(const Config& config) {
  return subtract_to(1, config.dram_latency, config.l2_latency + row_miss_cycles(config) + 1);
}

}  // namespace heddle::model
