// The counting behind a block's named barriers. Whoever runs the block owns one, and adds time if it has any.
#pragma once

#include <cstdint>

namespace heddle::isa {

inline constexpr unsigned kBarriersPerBlock = 16;

/// All of a warp's live threads have reached a barrier.
struct BarrierArrival {
  uint8_t barrier = 0;
  uint8_t expected_warps = 0;  ///< 0 means every warp of the block that has not exited.
  bool waits = true;           ///< False for bar.arrive.
  uint8_t yes_votes = 0;       ///< Threads whose predicate holds, for bar.red.
  uint8_t no_votes = 0;
};

struct BarrierRelease {
  uint64_t warps = 0;  ///< By index in the block; none while the barrier is still short.
  uint16_t yes_votes = 0;
  uint16_t no_votes = 0;
};

class BarrierSet {
 public:
  void reset(unsigned warps);
  [[nodiscard]] BarrierRelease arrive(unsigned warp, const BarrierArrival& arrival);
  /// Barriers do not wait for exited warps, so an exit may open one.
  [[nodiscard]] BarrierRelease exit();
  /// Warps are left, and all of them wait.
  [[nodiscard]] bool deadlocked() const;
};

}  // namespace heddle::isa
