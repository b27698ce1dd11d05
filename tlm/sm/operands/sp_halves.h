// The two halves of an SP pipe, which Nsight Compute calls FMA lite and FMA heavy.
#pragma once

#include "tlm/core/branchless.h"
#include "tlm/core/cycle.h"

namespace heddle::model {

/// Timing contract. An instruction keeps a half twice as long as it holds the whole pipe. An integer multiply needs the
/// heavy half, and anything else takes that only if the lite one is busy.
class SpHalves {
 public:
  /// Returns the cycles that it has to wait.
  [[nodiscard]] unsigned take(Cycle now, unsigned interval, bool multiplies) {
    const bool heavy = multiplies | (lite_free_at_ > now);
    Cycle& free_at = heavy ? heavy_free_at_ : lite_free_at_;
    const Cycle taken = later(free_at, now);
    free_at = taken + 2 * interval;
    return static_cast<unsigned>(taken - now);
  }

 private:
  Cycle lite_free_at_ = 0;
  Cycle heavy_free_at_ = 0;
};

}  // namespace heddle::model
