#include "tlm/sm/lsu/shared/bank_rule.h"

#include <algorithm>
#include <array>
#include <string>

#include "configs/load.h"
#include "tlm/core/bits.h"

namespace heddle::model {
namespace {

/// An aligned access that spans several banks meets the same lanes in each, so its first word stands for it.
unsigned most_rows_in_a_bank(const BankAccess& access, const BankGeometry& geometry, isa::LaneMask lanes) {
  const uint32_t bank_mask = geometry.banks - 1;
  const uint32_t same_row_bit = geometry.words_per_row == 2 ? geometry.banks : 0;
  std::array<isa::LaneMask, kMaxBanks> first_in_row;  // NOLINT(*-member-init): only the banks in use are cleared.
  std::fill_n(first_in_row.begin(), geometry.banks, 0);
  const auto word_of = [&](unsigned lane) { return (access.address[lane] >> geometry.word_shift) | same_row_bit; };

  unsigned most = 1;
  for (const unsigned lane : Members(lanes)) {
    const uint32_t word = word_of(lane);
    isa::LaneMask& rivals = first_in_row[word & bank_mask];
    bool joins_a_rival = false;
    if (!access.atomic) {
      // Most lanes have at most one rival, so the first is compared without a branch.
      joins_a_rival = word_of(lowest(rivals | 1U << lane)) == word && rivals != 0;
      for (const unsigned rival : Members(rivals & (rivals - 1))) joins_a_rival |= word_of(rival) == word;
    }
    rivals |= isa::LaneMask{!joins_a_rival} << lane;
    most = std::max(most, count_bits(rivals));
  }
  return most;
}

/// Each bank serves its rows in the order of the first lanes that want them.
[[gnu::cold]] BankPhase lay_out_rows(const BankAccess& access, const BankGeometry& geometry, isa::LaneMask group) {
  BankPhase phase{group, {}};
  std::vector<std::vector<uint32_t>> rows_by_bank(geometry.banks);
  for (const unsigned lane : Members(access.lanes & group)) {
    const uint32_t first = access.address[lane] >> geometry.word_shift;
    for (uint32_t word = first; word <= (access.address[lane] + access.bytes - 1) >> geometry.word_shift; ++word) {
      const uint32_t bank = word % geometry.banks;
      const uint32_t row = word / geometry.banks / geometry.words_per_row * isa::kWarpSize + (access.atomic ? lane : 0);
      std::vector<uint32_t>& rows = rows_by_bank[bank];
      const size_t pass = std::ranges::find(rows, row) - rows.begin();
      if (pass == rows.size()) rows.push_back(row);
      if (pass == phase.passes.size()) phase.passes.emplace_back(geometry.banks);
      phase.passes[pass][bank] |= 1U << lane;
    }
  }
  return phase;
}

}  // namespace

Passes passes_by_rows(const BankAccess& access, const BankGeometry& geometry, unsigned group_lanes) {
  const unsigned sweeps =
      std::max(1U, (access.bytes >> geometry.word_shift) / (geometry.banks * geometry.words_per_row));
  Passes passes;
  for (unsigned first = 0; first < isa::kWarpSize; first += group_lanes) {
    const auto group = static_cast<isa::LaneMask>(low_bits(group_lanes) << first);
    if ((access.lanes & group) == 0) continue;
    passes += {sweeps * most_rows_in_a_bank(access, geometry, access.lanes & group), 1};
    if (access.phases != nullptr) access.phases->push_back(lay_out_rows(access, geometry, group));
  }
  return passes;
}

unsigned lanes_fed(unsigned bytes, unsigned banks, unsigned bank_bytes) {
  return std::min(isa::kWarpSize, std::max(banks, 32U) * bank_bytes / bytes);
}

BankRule find_bank_rule(std::string_view name) {
  if (name == "half_warp_broadcast") return half_warp_broadcast;
  if (name == "multicast") return multicast;
  if (name == "wide_multicast") return wide_multicast;
  if (name == "wide_multicast_8") return wide_multicast_8;
  if (name == "paired_multicast") return paired_multicast;
  throw ConfigError("sm.shared_memory.bank_rule: there is no rule '" + std::string(name) + "'");
}

}  // namespace heddle::model
