// What a staged SM does on those ports of its RTL twin that are no sockets of the model, kept to compare the two.
#pragma once

#include <cstdint>
#include <set>

#include "tlm/core/cycle.h"

namespace heddle::model {

struct PortUse {
  enum class Port : uint8_t { kCodeLine, kConstantLine, kTableEntry, kResponse };
  /// In an address: a line of constants is of parameters, and an entry is a function's.
  static constexpr uint32_t kParameters = 1U << 11, kFunction = 1U << 22;

  Cycle cycle = 0;  ///< The first in which the port shows it.
  Port port = Port::kCodeLine;
  unsigned scheduler = 0;  ///< Of a table's port.
  uint32_t address = 0;

  friend auto operator<=>(const PortUse&, const PortUse&) = default;
};

/// Some uses are known long before their cycle.
using PortLog = std::multiset<PortUse>;

}  // namespace heddle::model
