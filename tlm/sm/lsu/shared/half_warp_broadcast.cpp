// The bank rule of compute capability 1.x. Each half-warp is served on its own, and a wide access a word at a time.
// A pass serves every lane that wants the lowest waiting lane's word, and one lane in each other bank.
#include <bitset>

#include "tlm/core/bits.h"
#include "tlm/sm/lsu/shared/bank_rule.h"

namespace heddle::model {
namespace {

/// `serve(pass, lane)` is called for each lane.
unsigned count_passes(const BankAccess& access, unsigned banks, isa::LaneMask waiting, const auto& serve) {
  unsigned passes = 0;
  for (; waiting != 0; ++passes) {
    const uint32_t broadcast = access.address[lowest(waiting)] / 4;
    std::bitset<kMaxBanks> taken;
    for (const unsigned lane : Members(waiting)) {
      const uint32_t word = access.address[lane] / 4;
      if (taken[word & (banks - 1)] && (word != broadcast || access.atomic)) continue;
      taken[word & (banks - 1)] = true;
      waiting &= ~(1U << lane);
      serve(passes, lane);
    }
  }
  return passes;
}

[[gnu::cold]] BankPhase lay_out_word(const BankAccess& access, unsigned banks, isa::LaneMask half, unsigned word) {
  BankPhase phase{half, {}};
  count_passes(access, banks, access.lanes & half, [&](unsigned pass, unsigned lane) {
    if (pass == phase.passes.size()) phase.passes.emplace_back(banks);
    phase.passes[pass][(access.address[lane] / 4 + word) % banks] |= 1U << lane;
  });
  return phase;
}

}  // namespace

Passes half_warp_broadcast(const BankAccess& access, unsigned banks) {
  const unsigned words = divide_up(access.bytes, 4);
  Passes passes;
  for (const isa::LaneMask half : {0x0000ffffU, 0xffff0000U}) {
    if ((access.lanes & half) == 0) continue;
    passes += {words * count_passes(access, banks, access.lanes & half, [](unsigned, unsigned) {}), words};
    for (unsigned word = 0; access.phases != nullptr && word < words; ++word)
      access.phases->push_back(lay_out_word(access, banks, half, word));
  }
  return passes;
}

}  // namespace heddle::model
