// What Heddle knows of a unit that has a twin.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "configs/config.h"

namespace heddle::testbench {

/// Values for a module's parameters, each of 32 bits at most.
using Parameters = std::vector<std::pair<std::string, uint32_t>>;

/// Its module is heddle_NAME, in rtl/heddle_NAME.sv.
struct Unit {
  std::string_view name;
  /// The parameter sets that a GPU has instances of; for most units, one. Throws std::runtime_error for a GPU that the
  /// twin cannot stand in for.
  std::vector<Parameters> (*variants)(const Config& config) = nullptr;
  /// How many places `NAME@N` can choose from.
  unsigned (*places)(const Config& config) = [](const Config& config) -> unsigned { return config.sms; };
  std::vector<std::string> verilator_options{};
  /// How many instances of one of the variants each SM has, or else the whole GPU.
  unsigned (*copies)(const Config& config, size_t variant) = [](const Config&, size_t) { return 1U; };
  bool in_each_sm = true;
  /// It holds the others, so `all` leaves it out. Its lockstep compares instructions, not ports.
  bool is_whole_sm = false;
  /// Those of its modules whose many instances should share their compiled code, which then stays in the host's caches.
  /// They can only if they call no function and assert nothing.
  std::vector<std::string_view> repeated_modules{};
  /// Its runs are long enough to repay the compiler's -O2; those of its bench are not.
  bool runs_long = false;
};

/// In the order of units.def.
[[nodiscard]] std::span<const Unit> units();
/// Throws std::runtime_error, with the nearest valid name.
[[nodiscard]] const Unit& find_unit(std::string_view name);

}  // namespace heddle::testbench
