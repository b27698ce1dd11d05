// The block dispatcher's account of what each SM has left, and its choice of where a block goes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "configs/config.h"
#include "tlm/core/cycle.h"

namespace heddle::model {

/// What one block takes.
struct Demand {
  uint32_t warps = 0;
  uint32_t registers = 0;
  uint32_t shared_bytes = 0;
  uint32_t block_slots = 1;
  uint32_t carveout_bytes = 0;  ///< The shared memory that an empty SM is set to for it.

  bool operator==(const Demand&) const = default;
};

struct PlacementRequest {
  Cycle now = 0;
  Demand demand;
};

struct PlacementResponse {
  Cycle at = 0;
  std::optional<unsigned> sm;  ///< None if no SM has room.
};

struct BlockRelease {
  Cycle now = 0;
  unsigned sm = 0;
  Demand demand;
};

/// `round_robin` takes the next SM with room after the last one chosen. `most_room` takes the one that could still fit
/// most such blocks, and of those the lowest. SMs are dealt out to clusters in turn, so both go breadth-first over
/// them.
///
/// Timing contract. It takes one request and one release a cycle. A request in cycle t sees every request and release
/// of earlier cycles, and is answered for cycle t + 1.
class BlockLedger {
 public:
  explicit BlockLedger(const Config& config);

  [[nodiscard]] PlacementResponse place(const PlacementRequest& request);
  /// For when something else chooses. Returns false, and does nothing, if that SM has no room.
  [[nodiscard]] bool place_on(unsigned sm, const Demand& demand);
  void release(const BlockRelease& release);

 private:
  void count_room(unsigned sm);
  void count_rooms_for(const Demand& demand);

  Demand capacity_;
  bool by_most_room_;
  unsigned last_;
  std::vector<Demand> used_;
  Demand counted_for_;
  std::vector<uint8_t> room_;  ///< Further blocks of `counted_for_` that each SM could take.
};

}  // namespace heddle::model
