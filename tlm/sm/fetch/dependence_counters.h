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
    ++counters_[timing.instruction->control.read_counter].unannounced;
    if (timing.has_result) ++counters_[timing.instruction->control.write_counter].unannounced;
  }
  void lower(const InstructionTiming& timing, bool written, Cycle at) {
    const isa::Control& control = timing.instruction->control;
    Counter& counter = counters_[written ? control.write_counter : control.read_counter];
    --counter.unannounced;
    if (at < counter.zero_at) return;
    counter.zero_at = at;
    counter.cause = static_cast<unsigned>(std::max(timing.result_stall, Stall::kShortScoreboard));
  }

  [[nodiscard]] Readiness readiness(const InstructionTiming& timing) const {
    const isa::Instruction& instruction = *timing.instruction;
    const unsigned lenient =
        instruction.opcode == isa::Opcode::kAwaitCounter ? instruction.mode : isa::Control::kNoCounter;
    return readiness(timing.awaited, lenient, static_cast<unsigned>(instruction.offset));
  }
  [[nodiscard]] Readiness drained() const {
    return readiness(low_bits(isa::Control::kCounters), isa::Control::kNoCounter, 0);
  }

 private:
  struct Counter {
    uint64_t unannounced : 16 = 0;
    uint64_t cause : 2 = 0;     ///< A Stall.
    uint64_t zero_at : 46 = 0;  ///< As far as has been announced.
  };

  /// The counter `lenient` need only come down to `allowed`.
  [[nodiscard]] Readiness readiness(uint64_t awaited, unsigned lenient, unsigned allowed) const {
    Readiness latest;
    for (const unsigned number : Members(awaited)) {
      const Counter& counter = counters_[number];
      if (counter.unannounced > (number == lenient ? allowed : 0)) return {kNever};
      if (counter.zero_at > latest.at) latest = {counter.zero_at, static_cast<Stall>(counter.cause)};
    }
    return latest;
  }

  std::array<Counter, isa::Control::kNoCounter + 1> counters_{};
};

}  // namespace heddle::model
