// Holds a resource to a rate that need not be a whole number of cycles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tlm/core/cycle.h"

namespace heddle::model {

class Pacer {
 public:
  explicit Pacer(double cycles_per_unit) : step_(steps(cycles_per_unit)) {}

  /// The first cycle in which more work may start.
  [[nodiscard]] Cycle free_at() const { return free_ >> kFractionBits; }
  /// Starts `units` of work at `now`, or as soon after as the resource is free.
  void occupy(Cycle now, uint64_t units) { extend(now, units * step_); }
  /// The same, at another pacer's rate.
  void occupy(Cycle now, uint64_t units, const Pacer& rate) { extend(now, units * rate.step_); }

  /// A time in the fractions of a cycle that extend() takes.
  [[nodiscard]] static uint64_t steps(double cycles) {
    return static_cast<uint64_t>(std::llround(std::ldexp(cycles, kFractionBits)));
  }
  void extend(Cycle now, uint64_t time) { free_ = std::max(free_, now << kFractionBits) + time; }

 private:
  static constexpr int kFractionBits = 12;

  uint64_t step_;
  uint64_t free_ = 0;
};

}  // namespace heddle::model
