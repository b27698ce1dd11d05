// When a launch's constant memory reaches the second level of an SM's constant cache, which then keeps all of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tlm/core/cycle.h"

namespace heddle::model {

/// Timing contract. A block is fetched when it is first read. Only so many misses of the first level can wait for
/// blocks at once, be it the same one. Both sizes are measured by micro_constant.
class ConstantFills {
 public:
  static constexpr uint32_t kBlockBytes = 256;

  /// Of a block that has been asked for.
  [[nodiscard]] Cycle arrival(uint32_t address) const {
    return address / kBlockBytes < arrivals_.size() ? arrivals_[address / kBlockBytes] : 0;
  }

  /// Returns when the second level has the address, which is `now` at the earliest.
  Cycle fetch(uint32_t address, Cycle now, unsigned latency) {
    if (address / kBlockBytes >= arrivals_.size()) arrivals_.resize(address / kBlockBytes + 1);
    Cycle& arrives = arrivals_[address / kBlockBytes];
    if (arrives != 0 && arrives <= now) return now;
    Cycle& place = waiting_until_[next_place_++ % waiting_until_.size()];
    if (arrives == 0) arrives = std::max(now, place) + latency;
    return place = std::max(place, arrives);
  }

 private:
  std::vector<Cycle> arrivals_;  ///< By block; 0 until it is asked for.
  std::array<Cycle, 4> waiting_until_{};
  unsigned next_place_ = 0;
};

}  // namespace heddle::model
