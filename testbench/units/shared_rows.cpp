#include "testbench/units/shared_rows.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "tlm/core/bits.h"

namespace heddle::testbench {
namespace {

/// With very few banks, several rows go together, to hold the widest access and one word of SharedRows::written_.
uint32_t shared_row_bytes(const Config& config) {
  return std::max(32U, config.banks * (config.bank_rule.starts_with("wide_multicast") ? 8 : 4));
}

}  // namespace

SharedRows::SharedRows(const Config& config)
    : row_bytes_(shared_row_bytes(config)), rows_(capacity(config) / row_bytes_), written_(capacity(config) / 32) {
  reset();
}

uint32_t SharedRows::capacity(const Config& config) {
  const uint32_t row_bytes = shared_row_bytes(config);
  // If shares are not multiples of a row, each block may waste part of one.
  const uint32_t spare_rows = config.shared_unit % row_bytes == 0 ? 0 : config.max_blocks;
  return std::max(2U, model::divide_up(config.shared_bytes, row_bytes) + spare_rows) * row_bytes;
}

void SharedRows::reset() {
  blocks_.clear();
  free_rows_.resize(rows_);
  std::iota(free_rows_.rbegin(), free_rows_.rend(), 0);
}

void SharedRows::locate(const isa::Block& block, uint32_t block_bytes, const isa::Row& offsets, isa::LaneMask lanes,
                        isa::Row& addresses) {
  std::vector<uint32_t>& rows = blocks_[&block];
  while (rows.size() * row_bytes_ < block_bytes) {
    if (free_rows_.empty()) throw std::logic_error("the resident blocks have more shared memory than their SM");
    rows.push_back(free_rows_.back());
    free_rows_.pop_back();
    std::fill_n(&written_[rows.back() * (row_bytes_ / 32)], row_bytes_ / 32, 0);
  }
  const unsigned shift = model::lowest(row_bytes_);
  addresses = {};
  for (const unsigned lane : model::Members(lanes)) {
    addresses[lane] = rows[offsets[lane] >> shift] << shift | (offsets[lane] & (row_bytes_ - 1));
  }
}

void SharedRows::release(const isa::Block& block) {
  std::vector<uint32_t>& rows = blocks_[&block];
  free_rows_.insert(free_rows_.end(), rows.rbegin(), rows.rend());
  rows.clear();
}

}  // namespace heddle::testbench
