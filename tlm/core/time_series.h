// What a launch did over time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tlm/core/cycle.h"

namespace heddle::model {

/// Sums over equal intervals from a launch's start. They double in length whenever there would be too many, so its size
/// is bounded, and the sums do not depend on the order of the events.
struct TimeSeries {
  static constexpr size_t kMostIntervals = 128;

  struct Interval {
    uint64_t warp_instructions = 0;
    uint64_t warp_cycles = 0;
    uint64_t l2_sectors = 0;
    uint64_t dram_bytes = 0;

    Interval& operator+=(const Interval& more) {
      warp_instructions += more.warp_instructions;
      warp_cycles += more.warp_cycles;
      l2_sectors += more.l2_sectors;
      dram_bytes += more.dram_bytes;
      return *this;
    }
  };

  Cycle interval_cycles = 16;
  std::vector<Interval> intervals;

  /// Cycles count from the launch's start, here and below.
  Interval& at(Cycle cycle) {
    while (cycle / interval_cycles >= kMostIntervals) double_intervals();
    if (cycle / interval_cycles >= intervals.size()) intervals.resize(cycle / interval_cycles + 1);
    return intervals[cycle / interval_cycles];
  }

  void add_resident_warp(Cycle from, Cycle end) {
    if (from < end) at(end - 1);
    while (from < end) {
      const Cycle next = std::min(end, from - from % interval_cycles + interval_cycles);
      at(from).warp_cycles += next - from;
      from = next;
    }
  }

  /// Adds a part of a launch that took `cycles`. Memory runs ahead, and what it counted later goes to the last
  /// interval.
  void merge(const TimeSeries& part, Cycle cycles) {
    const Cycle last = std::max<Cycle>(cycles, 1) - 1;
    while (interval_cycles < part.interval_cycles) double_intervals();
    at(last);
    for (size_t i = 0; i < part.intervals.size(); ++i)
      at(std::min<Cycle>(i * part.interval_cycles, last)) += part.intervals[i];
  }

 private:
  void double_intervals() {
    std::vector<Interval> wider((intervals.size() + 1) / 2);
    for (size_t i = 0; i < intervals.size(); ++i) wider[i / 2] += intervals[i];
    intervals = std::move(wider);
    interval_cycles *= 2;
  }
};

}  // namespace heddle::model
