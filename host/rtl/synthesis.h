// What a twin costs in hardware, by Yosys.
#pragma once

#include <cstdint>

#include "host/rtl/sources.h"
#include "testbench/core/unit.h"

namespace heddle::rtl {

/// Of one instance, mapped to two-input gates and multiplexers.
struct Netlist {
  uint64_t cells = 0;  ///< Gates and flip-flops.
  uint64_t flip_flops = 0;
  uint64_t memory_bits = 0;  ///< In arrays, which are left whole, as macros would be.
  uint64_t logic_depth = 0;  ///< Gates on the longest path between registers, memories and ports.
};

/// Cached like a verilation. `optimize` runs ABC, which takes much longer. Throws std::runtime_error.
[[nodiscard]] Netlist synthesize(const testbench::Unit& unit, const testbench::Parameters& parameters,
                                 const Sources& sources, bool optimize);

}  // namespace heddle::rtl
