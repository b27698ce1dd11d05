// When each register of each warp can next be used.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tlm/core/branchless.h"
#include "tlm/core/cycle.h"
#include "tlm/core/hot_vector.h"
#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

/// Hardware lists the runs of registers that are pending. This keeps the cycle at which each register is written, as
/// soon as it is known, so that no warp has to be looked at again until then.
class Scoreboard {
 public:
  struct Readiness {
    Cycle at;  ///< kNever while a write-back has not been announced.
    Stall cause;
  };

  explicit Scoreboard(unsigned warps) : warps_(warps) {}

  /// Clears a warp's entries, and makes room for this many.
  void clear(unsigned warp, unsigned entries);

  void reserve(unsigned warp, const InstructionTiming& timing) { fill(warp, timing, kUnannounced); }
  void release(unsigned warp, const InstructionTiming& timing, Cycle now, Cycle at) {
    if (at - epoch_ >= kEpochCycles) [[unlikely]]
      return release_in_new_epoch(warp, timing, now, at);
    fill(warp, timing, stamp_for(timing, at));
  }

  /// When everything that the instruction reads or writes is free.
  [[nodiscard]] Readiness readiness(unsigned warp, const InstructionTiming& timing) const {
    const Stamp* stamps = opaque(of(warp));
    Stamp latest = 0;
#pragma GCC unroll 6
    for (const uint16_t entry : timing.entries) latest = opaque(std::max(latest, stamps[entry]));
    if (timing.many_entries) [[unlikely]] {
      latest = latest_of_all(stamps, timing);
    }
    return decode(latest);
  }
  /// When all of a warp's results have been written.
  [[nodiscard]] Cycle drained_at(unsigned warp) const;

  struct Pending {
    unsigned runs = 0;
    std::array<Readiness, 2> soonest{};  ///< The first two to end.
  };
  /// The results of a warp that cannot be used in cycle `now`.
  [[nodiscard]] Pending pending(unsigned warp, Cycle now) const;

 private:
  /// A cycle since `epoch_`, a Stall, and kFirstOfRun: half the size of a Cycle, and the latest of several brings its
  /// cause along.
  using Stamp = uint32_t;
  static constexpr Stamp kFirstOfRun = 1;
  static constexpr unsigned kCauseBits = 2;
  static constexpr unsigned kCycleShift = kCauseBits + 1;
  static constexpr Stamp kUnannounced = ~kFirstOfRun;
  static constexpr Cycle kEpochCycles = Cycle{1} << 28;
  static_assert(static_cast<unsigned>(Stall::kLongScoreboard) < 1U << kCauseBits);

  [[nodiscard]] const Stamp* of(unsigned warp) const { return &stamps_[size_t{warp} * stride_]; }
  [[nodiscard]] Stamp stamp_for(const InstructionTiming& timing, Cycle at) const {
    return static_cast<Stamp>(at - epoch_) << kCycleShift | static_cast<Stamp>(timing.result_stall) << 1;
  }
  [[nodiscard]] Readiness decode(Stamp stamp) const {
    return {stamp >= kUnannounced ? kNever : epoch_ + (stamp >> kCycleShift),
            static_cast<Stall>(stamp >> 1 & ((1U << kCauseBits) - 1))};
  }
  void fill(unsigned warp, const InstructionTiming& timing, Stamp stamp) {
    Stamp* stamps = &stamps_[size_t{warp} * stride_];
    stamps[timing.written[0]] = stamp | kFirstOfRun;
    stamps[timing.written[1]] = stamp | timing.results >> 1;
    stamps[0] = 0;
    if (timing.many_written) [[unlikely]]
      fill_all(stamps, timing, stamp);
  }
  static void fill_all(Stamp* stamps, const InstructionTiming& timing, Stamp stamp);
  static Stamp latest_of_all(const Stamp* stamps, const InstructionTiming& timing);
  void release_in_new_epoch(unsigned warp, const InstructionTiming& timing, Cycle now, Cycle at);

  HotVector<Stamp> stamps_;
  unsigned stride_ = 0;
  unsigned warps_;
  Cycle epoch_ = 0;
};

}  // namespace heddle::model
