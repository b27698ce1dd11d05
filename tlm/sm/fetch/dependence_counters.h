// A warp's six counters, by which SASS waits for instructions of no fixed latency.
#pragma once

#include <algorithm>
#include <array>

#include "tlm/core/bits.h"
#include "tlm/core/cycle.h"
#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

/// Timing contract. An instruction raises a counter when it issues, and lowers it when it has read its sources or
/// written its result. One that waits for a counter waits for all that share it, whichever registers they have.
class alignas(64) DependenceCounters {
 public:
  struct Readiness {
    Cycle at = 0;  ///< kNever while that has not been announced.
    Stall cause = Stall::kWait;
  };

  void raise(const InstructionTiming& timing) {
    ++counters_[timing.counters[0]];
    counters_[timing.counters[1]] += timing.has_result ? 1 : 0;
  }
  void lower(const InstructionTiming& timing, bool written, Cycle at) {
    Counter& counter = counters_[timing.counters[written ? 1 : 0]];
    const Counter lowered = counter - 1;
    const auto cause = static_cast<Counter>(std::max(timing.result_stall, Stall::kShortScoreboard));
    counter = either(at < zero_at(lowered), lowered, at << kCycleShift | cause << kCauseShift | unannounced(lowered));
  }

  [[nodiscard]] Readiness readiness(const InstructionTiming& timing) const {
    return readiness(timing.awaited, timing.lenient_counter, timing.allowed_pending);
  }
  [[nodiscard]] Readiness drained() const {
    return readiness(low_bits(isa::Control::kCounters), isa::Control::kNoCounter, 0);
  }

 private:
  /// From the top: when it is zero, as far as has been announced; a Stall; and how many have not been announced. The
  /// host would stall between a store to one bit-field and a load of another.
  using Counter = uint64_t;
  static constexpr unsigned kCauseShift = 16;
  static constexpr unsigned kCycleShift = 18;
  static Cycle zero_at(Counter counter) { return counter >> kCycleShift; }
  static Stall cause_of(Counter counter) { return static_cast<Stall>(counter >> kCauseShift & 3); }
  static uint16_t unannounced(Counter counter) { return static_cast<uint16_t>(counter); }

  /// The counter `lenient` need only come down to `allowed`.
  [[nodiscard]] Readiness readiness(uint64_t awaited, unsigned lenient, unsigned allowed) const {
    Readiness latest;
    for (const unsigned number : Members(awaited)) {
      const Counter counter = counters_[number];
      if (unannounced(counter) > (number == lenient ? allowed : 0)) return {kNever};
      if (zero_at(counter) > latest.at) latest = {zero_at(counter), cause_of(counter)};
    }
    return latest;
  }

  std::array<Counter, isa::Control::kNoCounter + 1> counters_{};
};

}  // namespace heddle::model
