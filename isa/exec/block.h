// One thread block's architectural state.
#pragma once

#include <cstdint>
#include <string>

#include "isa/exec/grid.h"
#include "isa/exec/warp.h"

namespace heddle::isa {

/// Where a block runs, as its special registers tell it.
struct BlockSite {
  uint32_t sm = 0;
  const uint16_t* warp_slots = nullptr;  ///< The %warpid of each of its warps; null numbers them from 0.
  const uint64_t* clock = nullptr;       ///< The SM's current cycle.
};

/// Reusable: start() allocates only when a block needs more room than any before it.
class Block {
 public:
  /// `index` counts blocks with x fastest. The grid must outlive the block's run.
  void start(Grid& grid, uint64_t index, const BlockSite& site);
  /// Stays at the same address until the next start().
  [[nodiscard]] Warp& warp(unsigned index);
  /// The kernel, the block and a line for each warp that has not exited: the body of a hang's message.
  [[nodiscard]] std::string describe() const;
};

}  // namespace heddle::isa
