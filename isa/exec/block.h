// One thread block's architectural state.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "isa/exec/bulk_copy.h"
#include "isa/exec/grid.h"
#include "isa/exec/warp.h"
#include "isa/exec/zeroed_buffer.h"

namespace heddle::isa {

/// Where a block runs, as its special registers tell it.
struct BlockSite {
  uint32_t sm = 0;
  const uint16_t* warp_slots = nullptr;  ///< The %warpid of each of its warps; null numbers them from 0.
  const uint64_t* clock = nullptr;       ///< The SM's current cycle.
  /// The blocks of its cluster, by rank. Without them, no step may execute() or perform() on another's memory.
  Block* const* peers = nullptr;
  DeviceView* view = nullptr;  ///< Without one, its warps change the device at once.
};

/// Reusable: start() allocates only when a block needs more room than any before it.
/// As on a GPU, registers and shared and local memory start with whatever the last block left in them.
class Block {
 public:
  /// `index` counts blocks with x fastest. The grid must outlive the block's run.
  void start(Grid& grid, uint64_t index, const BlockSite& site);
  /// After start(), zeroes all that the last block left.
  void wipe();
  /// Stays at the same address until the next start().
  [[nodiscard]] Warp& warp(unsigned index) { return warps_[index]; }
  /// The kernel, the block and a line for each warp that has not exited: the body of a hang's message.
  [[nodiscard]] std::string describe() const;

  // What reaches its shared memory later than it issued, or from another block. Each may throw Fault.
  /// Writes a copy's data, and completes its bytes on its mbarrier.
  void receive(const BulkCopy& copy) const;
  /// Has each block that a copy from this one names receive() it at once.
  void deliver(const BulkCopy& copy) const;
  /// Performs one lane of a load, store, atomic, st.async or mbarrier instruction, of `bytes` bytes.
  void apply_remote(const Instruction& instruction, uint32_t bytes, LaneTransfer& lane) const;
  /// One lane's part of an mbarrier instruction whose MbarrierOp waits for copies.
  void apply_after_copies(const Instruction& instruction, uint32_t offset) const;

  /// %cluster_ctarank.
  [[nodiscard]] uint32_t rank() const { return rank_; }
  [[nodiscard]] std::byte* shared_memory() const { return shared_; }
  /// This block, or one of BlockSite::peers.
  [[nodiscard]] const Block& peer(uint32_t rank) const { return rank == rank_ ? *this : *site_.peers[rank]; }
  /// %ctaid.x, %ctaid.y and %ctaid.z.
  [[nodiscard]] const std::array<uint32_t, 3>& position() const { return position_; }
  [[nodiscard]] const BlockSite& site() const { return site_; }
  /// `kernel matmul, block (1,0,0)`.
  [[nodiscard]] std::string name() const;

 private:
  void count_on_mbarrier(const Instruction& instruction, uint32_t offset, MbarrierOp operation, uint32_t count) const;

  Grid* grid_ = nullptr;
  std::byte* shared_ = nullptr;
  uint32_t rank_ = 0;
  std::array<uint32_t, 3> position_{};
  BlockSite site_;
  std::vector<Warp> warps_;
  std::shared_ptr<std::byte> storage_;  ///< Registers, then shared memory.
  size_t storage_bytes_ = 0;
  ZeroedBuffer local_;
};

}  // namespace heddle::isa
