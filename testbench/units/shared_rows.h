// Where each resident block's shared memory lies in the twin's banks, and which bytes of it the block has written.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "configs/config.h"
#include "isa/exec/block.h"

namespace heddle::testbench {

/// A block gets whole rows of the banks, so its conflicts are those of its own addresses. The rows need not be
/// adjacent, since the dispatcher only counts bytes.
class SharedRows {
 public:
  explicit SharedRows(const Config& config);

  /// The size of the banks.
  [[nodiscard]] static uint32_t capacity(const Config& config);

  /// Turns a block's addresses into the banks'. Its first access gives it `block_bytes`, none of them written.
  void locate(const isa::Block& block, uint32_t block_bytes, const isa::Row& offsets, isa::LaneMask lanes,
              isa::Row& addresses);
  void release(const isa::Block& block);
  void reset();

  /// These take an address in the banks.
  [[nodiscard]] bool written(uint32_t address, uint32_t bytes) const {
    return (~written_[address / 32] & span_of(address, bytes)) == 0;
  }
  void note_written(uint32_t address, uint32_t bytes) { written_[address / 32] |= span_of(address, bytes); }

 private:
  [[nodiscard]] static uint32_t span_of(uint32_t address, uint32_t bytes) {
    return ((1U << bytes) - 1) << address % 32;
  }

  uint32_t row_bytes_;
  uint32_t rows_;
  std::vector<uint32_t> free_rows_;
  std::unordered_map<const isa::Block*, std::vector<uint32_t>> blocks_;
  std::vector<uint32_t> written_;  ///< A bit for each byte.
};

}  // namespace heddle::testbench
