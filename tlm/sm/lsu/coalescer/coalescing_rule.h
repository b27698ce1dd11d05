// How a warp's global addresses become transactions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/exec/memory_access.h"
#include "tlm/core/packet.h"

namespace heddle::model {

struct WarpAddresses {
  const std::array<uint64_t, isa::kWarpSize>& address;          ///< Physical, aligned to `bytes`.
  isa::LaneMask lanes;                                          ///< Not none.
  unsigned bytes;                                               ///< Per lane.
  bool cached = false;                                          ///< A load that L1 will keep.
  isa::AccessPattern pattern = isa::AccessPattern::kIrregular;  ///< Only saves time.
};

/// Sectors of one line that travel together.
struct Transaction {
  uint64_t line = 0;
  isa::LaneMask lanes = 0;
  SectorMask sectors = 0;
  /// How many transactions the generation counts it as: one, or one for each sector.
  uint8_t pieces = 1;
  uint16_t spare = 0;  ///< Or it is copied in two parts that overlap, and the next load has to wait for both.
};

/// In the order of their lowest lanes.
struct Transactions {
  unsigned count = 0;
  std::array<Transaction, isa::kWarpSize> items;

  void add(const Transaction& transaction) { items[count++] = transaction; }
};

/// Appends to `out`.
using CoalescingRule = void (*)(const WarpAddresses& access, Transactions& out);

void strict_half_warp(const WarpAddresses& access, Transactions& out);
void segment_half_warp(const WarpAddresses& access, Transactions& out);
void whole_lines(const WarpAddresses& access, Transactions& out);
void split_sectors(const WarpAddresses& access, Transactions& out);
void sectors(const WarpAddresses& access, Transactions& out);

/// `name` is a value of sm.lsu.coalescing_rule.
[[nodiscard]] CoalescingRule find_coalescing_rule(std::string_view name);

}  // namespace heddle::model
