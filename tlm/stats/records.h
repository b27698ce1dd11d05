// What a simulation leaves behind. Plain data: nothing here needs SystemC.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tlm/core/cycle.h"

namespace heddle::model {

enum class Stall : uint8_t {
#define HEDDLE_STALL(enumerator, name, meaning) enumerator,
#include "tlm/stats/stalls.def"
#undef HEDDLE_STALL
  kCount
};
inline constexpr size_t kStallReasons = static_cast<size_t>(Stall::kCount);

struct Counters {
#define HEDDLE_COUNTER(name, meaning) uint64_t name = 0;
#include "tlm/stats/counters.def"
#undef HEDDLE_COUNTER
  /// Warp-cycles by Stall. With issue_cycles they add up to warp_cycles.
  std::array<uint64_t, kStallReasons> stalls{};
};

/// One launch.
struct KernelRecord {
  // From the command processor.
  std::string name;
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};
  uint32_t stream = 0;
  uint32_t registers_per_thread = 0;
  uint32_t static_shared_bytes = 0;
  uint32_t dynamic_shared_bytes = 0;
  uint32_t shared_carveout_bytes = 0;
  uint32_t blocks_per_sm = 0;
  std::vector<std::string> limited_by;  ///< Out of blocks, warps, registers and shared.

  // From the engine. A functional run fills in only the instruction counts and the nominal start and end.
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
  Cycle active_cycles = 0;  ///< The most cycles that any SM held a warp.
  std::vector<uint32_t> blocks_by_sm;
  Counters counters;
};

/// One of the program's copies.
struct CopyRecord {
  enum class Direction : uint8_t { kHostToDevice, kDeviceToHost, kDeviceToDevice, kHostToHost };
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
  uint64_t bytes = 0;
  uint32_t stream = 0;
  Direction direction = Direction::kHostToDevice;
};

}  // namespace heddle::model
