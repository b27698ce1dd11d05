// The counting behind a block's named barriers. Whoever runs the block owns one, and adds time if it has any.
#pragma once

#include <array>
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
  /// A warp that does not wait is in the release that its own arrival returns.
  [[nodiscard]] BarrierRelease arrive(unsigned warp, const BarrierArrival& arrival);
  /// Barriers do not wait for exited warps, so an exit may open one.
  [[nodiscard]] BarrierRelease exit();
  /// Warps are left, and all of them wait.
  [[nodiscard]] bool deadlocked() const { return live_ != 0 && waiting_ == live_; }

 private:
  struct Barrier {
    BarrierRelease pending;
    uint8_t arrived = 0;
    uint8_t expected = 0;
  };

  void open_if_complete(unsigned index, BarrierRelease& release);

  uint8_t live_ = 0;
  uint8_t exited_ = 0;
  uint8_t waiting_ = 0;
  uint16_t in_use_ = 0;  ///< The other entries of `barriers_` are stale.
  std::array<Barrier, kBarriersPerBlock> barriers_{};
};

}  // namespace heddle::isa
