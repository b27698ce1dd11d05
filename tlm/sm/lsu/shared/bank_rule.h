// How many passes over shared memory's banks an access needs.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/exec/memory_access.h"

namespace heddle::model {

/// Lanes that are served together, for a picture of the access.
struct BankPhase {
  isa::LaneMask lanes = 0;                         ///< Active or not.
  std::vector<std::vector<isa::LaneMask>> passes;  ///< For each bank, the lanes that it serves.
};

struct BankAccess {
  const isa::Row& address;  ///< In bytes, aligned to `bytes`.
  isa::LaneMask lanes;
  unsigned bytes;                            ///< Per lane.
  bool atomic = false;                       ///< Lanes take turns even on the same word.
  std::vector<BankPhase>* phases = nullptr;  ///< If there is one, the rule adds its phases to it.
};

struct Passes {
  unsigned total = 0;
  unsigned conflict_free = 0;  ///< What the same lanes and width need at best.

  [[nodiscard]] unsigned conflicts() const { return total > conflict_free ? total - conflict_free : 0; }

  Passes& operator+=(const Passes& more) {
    total += more.total;
    conflict_free += more.conflict_free;
    return *this;
  }
};

inline constexpr unsigned kMaxBanks = 256;

/// `banks` is a power of two.
using BankRule = Passes (*)(const BankAccess& access, unsigned banks);

Passes half_warp_broadcast(const BankAccess& access, unsigned banks);
Passes multicast(const BankAccess& access, unsigned banks);
Passes wide_multicast(const BankAccess& access, unsigned banks);
Passes wide_multicast_8(const BankAccess& access, unsigned banks);
Passes paired_multicast(const BankAccess& access, unsigned banks);

/// `name` is a value of sm.shared_memory.bank_rule.
[[nodiscard]] BankRule find_bank_rule(std::string_view name);

/// Consecutive words of 2^word_shift bytes go to consecutive banks, and a pass reads one row of every bank.
struct BankGeometry {
  unsigned banks;
  unsigned word_shift = 2;
  unsigned words_per_row = 1;  ///< Of one bank: 1 or 2.
};

/// Serves the warp in groups of consecutive lanes. Each needs as many passes as it wants rows from any one bank.
[[nodiscard]] Passes passes_by_rows(const BankAccess& access, const BankGeometry& geometry, unsigned group_lanes);

/// How many lanes of this width the banks can feed at once, taking them to be 32 or more.
[[nodiscard]] unsigned lanes_fed(unsigned bytes, unsigned banks, unsigned bank_bytes);

}  // namespace heddle::model
