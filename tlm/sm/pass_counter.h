// Applies a bank rule, remembering its answers: a kernel repeats a few patterns of addresses millions of times.
#pragma once

#include <array>
#include <cstdint>

#include "tlm/sm/bank_rule.h"

namespace heddle::model {

/// The answer is always the rule's own.
class PassCounter {
 public:
  PassCounter(BankRule rule, unsigned banks)
      // Moving every lane by whole words only turns the banks round, unless a row pairs distant words.
      : rule_(rule), banks_(banks), period_(rule == wide_multicast ? 8 * banks : 8) {}

  [[nodiscard]] Passes count(const BankAccess& access) const {
    if (access.lanes != isa::kAllLanes) return rule_(access, banks_);
    const uint32_t origin = access.address[0] & ~(period_ - 1);
    const uint32_t kind = access.bytes << 1 | (access.atomic ? 1 : 0);
    const auto moved = [&](unsigned lane) { return access.address[lane] - origin; };
    const uint32_t hash = (moved(0) + 3 * moved(1) + 5 * moved(17) + 7 * moved(31) + kind) * 0x9e3779b1U;
    Pattern& pattern = patterns()[hash >> (32 - kPatternBits)];

    uint32_t difference = (pattern.kind ^ kind) | (pattern.banks ^ banks_);
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) difference |= pattern.address[lane] ^ moved(lane);
    if (difference != 0 || pattern.rule != rule_) {
      for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) pattern.address[lane] = moved(lane);
      pattern.rule = rule_;
      pattern.banks = banks_;
      pattern.kind = kind;
      pattern.passes = rule_(access, banks_);
    }
    return pattern.passes;
  }

 private:
  static constexpr unsigned kPatternBits = 6;
  struct Pattern {
    isa::Row address;
    BankRule rule;
    uint32_t banks;
    uint32_t kind;
    Passes passes;
  };

  /// Shared by all SMs, so that it stays in the host's cache.
  static std::array<Pattern, 1U << kPatternBits>& patterns() {
    static std::array<Pattern, 1U << kPatternBits> known{};
    return known;
  }

  BankRule rule_;
  unsigned banks_;
  uint32_t period_;
};

}  // namespace heddle::model
