// The sockets of the unit that keeps account of the SMs' resources, and places blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tlm/core/unit.h"
#include "tlm/sm/resident_block.h"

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
  uint64_t block = 0;           ///< Its index in its grid.
  unsigned cluster_blocks = 1;  ///< So many are to be placed together, or none.
};

struct PlacementResponse {
  Cycle at = 0;
  std::optional<unsigned> sm;  ///< None if no SM has room.
  bool declined = false;       ///< Or if one has, and the block is to be offered again.
  ClusterSms cluster{};        ///< Of a request for several blocks.
};

struct BlockRelease {
  Cycle now = 0;
  unsigned sm = 0;
  Demand demand;
};

class PlacementUnit : public Unit {
 public:
  static constexpr std::string_view kName = "block_dispatcher";
  using Unit::Unit;

  InSocket<PlacementRequest> request{"request"};
  InSocket<BlockRelease> release{"release"};
  OutSocket<PlacementResponse> response{"response"};

  [[nodiscard]] bool serves_async_units() const override { return false; }
};

}  // namespace heddle::model
