// The first level of an SM's constant cache, which also serves a kernel's parameters when they are indexed.
#pragma once

#include <algorithm>
#include <array>

#include "configs/config.h"
#include "isa/exec/memory_access.h"
#include "tlm/core/port_log.h"
#include "tlm/core/ring.h"
#include "tlm/core/spread.h"
#include "tlm/core/tag_array.h"
#include "tlm/sm/kernel_run.h"

namespace heddle::model {

[[nodiscard]] inline isa::LaneMask lanes_holding(uint32_t value, const isa::Row& row) {
  uint32_t differences = 0;
  for (const uint32_t held : row) differences |= held ^ value;
  if (differences == 0) [[likely]]
    return isa::kAllLanes;
  isa::LaneMask lanes = 0;
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) lanes |= isa::LaneMask{row[lane] == value} << lane;
  return lanes;
}

/// Timing contract. It broadcasts one address at a time, and a load goes on to its next only when a miss has been
/// served. That takes sm.constant_cache.miss_latency instead of the latency, after any wait for ConstantFills. On its
/// own path, a scheduler's loads go in order, each address taking sm.schedulers times sm.constant_cache.interval.
class ConstantCache {
 public:
  struct Lookup {
    unsigned addresses = 0;
    Cycle waited = 0;  ///< For its misses.
  };

  ConstantCache(const Config& config, PortLog* log)
      : schedulers_(config.schedulers),
        address_cycles_(config.constant_interval * config.schedulers),
        latency_(config.constant_latency),
        miss_cycles_(subtract_to(0, config.constant_miss_latency, config.constant_latency)),
        tags_(config.constant_cache_bytes / kConstantLineBytes, kWays),
        sets_(tags_.sets(), !config.staged),
        interval_(std::max(config.constant_interval, 2U)),
        log_(log) {}

  Lookup load(const isa::MemoryAccess& access, bool parameters, KernelRun& run, unsigned sm, Cycle now) {
    ConstantFills& fills = run.shares[sm].constants;
    Lookup lookup;
    for (isa::LaneMask waiting = access.constant; waiting != 0; ++lookup.addresses) {
      const uint32_t address = access.offset[lowest(waiting)];
      waiting &= ~lanes_holding(address, access.offset);
      const bool missed = misses(address, parameters, run.shares[sm].counters);
      Cycle at = now + lookup.waited;
      // Parameters arrive with the launch.
      if (!parameters)
        at = missed ? fills.fetch(address, at, run.constant_latency) : std::max(at, fills.arrival(address));
      lookup.waited = at - now + (missed ? miss_cycles_ : 0);
    }
    return lookup;
  }

  // A staged SM looks its addresses up only at the head of the queue.
  /// Returns how many there are.
  unsigned list_waiting(const isa::MemoryAccess& access, bool parameters) {
    unsigned count = 0;
    for (isa::LaneMask lanes = access.constant; lanes != 0; ++count) {
      waiting_.push({access.offset[lowest(lanes)], parameters});
      lanes &= ~lanes_holding(waiting_.back().address, access.offset);
    }
    return count;
  }
  /// Returns the cycle in which the last of them hits, or gets its line.
  Cycle read_waiting(unsigned count, KernelRun& run, unsigned sm, Cycle now) {
    for (Cycle at = now + 1;; at += interval_) {
      const Waiting next = waiting_.pop();
      if (misses(next.address, next.is_parameter, run.shares[sm].counters)) {
        const uint32_t line = next.address / kConstantLineBytes | (next.is_parameter ? PortUse::kParameters : 0);
        if (log_ != nullptr) log_->insert({at + 1, PortUse::Port::kConstantLine, 0, line});
        at = fill_arrival(run, sm, next.is_parameter ? std::nullopt : std::optional(next.address), at, miss_cycles_);
      }
      if (--count == 0) return at;
    }
  }
  void forget_waiting() { waiting_.clear(); }
  /// Of a line that has missed in cycle `now`. Parameters, which have no address here, arrive with the launch.
  [[nodiscard]] static Cycle fill_arrival(KernelRun& run, unsigned sm, std::optional<uint32_t> address, Cycle now,
                                          unsigned miss_cycles) {
    return (address ? run.shares[sm].constants.fetch(*address, now, run.constant_latency) : now) +
           std::max(miss_cycles, 1U);
  }

  /// Returns when the result of a load on its own path can be used.
  Cycle serve(Lookup lookup, unsigned warp, Cycle now) {
    Cycle& free_at = free_at_[warp % schedulers_];
    free_at = std::max(free_at, now) + Cycle{std::max(lookup.addresses, 1U)} * address_cycles_;
    return free_at - address_cycles_ + latency_ + lookup.waited;
  }

  void invalidate() { tags_.clear(); }

 private:
  struct Waiting {
    uint32_t address = 0;
    bool is_parameter = false;
  };

  bool misses(uint32_t address, bool parameters, Counters& counters) {
    const uint64_t line = address / kConstantLineBytes + (parameters ? bit(32) : 0);
    const bool hit = tags_.touch(sets_.locate(line).place, line);
    ++counters.constant_accesses;
    counters.constant_hits += hit ? 1 : 0;
    return !hit;
  }

  static constexpr unsigned kConstantLineBytes = 64;
  static constexpr unsigned kWays = 4;
  unsigned schedulers_;
  unsigned address_cycles_;
  unsigned latency_;
  unsigned miss_cycles_;
  TagArray tags_;
  Spread sets_;
  unsigned interval_;
  PortLog* log_;
  Ring<Waiting> waiting_;
  std::array<Cycle, 16> free_at_{};  ///< By scheduler.
};

}  // namespace heddle::model
