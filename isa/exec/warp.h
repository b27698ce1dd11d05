// One warp's architectural state, stepped an instruction at a time. Any step may throw Fault.
#pragma once

#include <cstdint>
#include <string>

#include "isa/exec/barriers.h"
#include "isa/exec/grid.h"
#include "isa/exec/memory_access.h"

namespace heddle::isa {

enum class WarpState : uint8_t {
  kReady,
  kAtBarrier,  ///< Hand arrival() to the block's barriers, and call leave_barrier() when they release it.
  kExited,
};

class Warp {
 public:
  /// May change with any step.
  [[nodiscard]] WarpState state() const;
  [[nodiscard]] uint32_t pc() const;
  /// The lanes on the current path, before any guard.
  [[nodiscard]] LaneMask active_lanes() const;
  /// False if the current path stops to wait for others after the instruction at pc().
  [[nodiscard]] bool path_continues() const;

  /// Runs the instruction at pc(), which is not of Pipeline::kMemory, and moves on.
  void execute(const Op& op);

  /// Works out and checks the addresses of the memory instruction at pc(), and moves on. No data has moved yet:
  /// follow with perform() or capture() before the warp's next step.
  void issue(const Op& op, MemoryAccess& access);
  /// Moves the data at once.
  void perform(const Op& op, const MemoryAccess& access);
  /// Reads the data operands for `transfer.access`, and performs the lanes that are not global.
  void capture(const Op& op, Transfer& transfer);
  /// Writes what a captured instruction loaded. The warp may have moved on.
  void complete(const Op& op, const Transfer& transfer);

  [[nodiscard]] const BarrierArrival& arrival() const;
  void leave_barrier(const BarrierRelease& release);
  /// The duration asked for by the last kSleep.
  [[nodiscard]] uint32_t sleep_nanoseconds() const;

  /// One line on where it stands and what it waits for.
  [[nodiscard]] std::string describe() const;
};

}  // namespace heddle::isa
