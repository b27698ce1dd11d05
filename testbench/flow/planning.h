// From the words of --cosim, --rtl and --waves to a plan that a simulation can follow.
#pragma once

#include <string>
#include <vector>

#include "configs/config.h"
#include "testbench/flow/sources.h"
#include "testbench/plan/plan.h"

namespace heddle::rtl {

struct TwinOptions {
  std::vector<std::string> lockstep;  ///< Lists of units, such as `shared_memory@0,crossbar` or `all`.
  std::vector<std::string> alone;
  UserRtl user;
  std::string bench_folder;
  std::string waves;
  std::string window;  ///< `FIRST:LAST`; either may be left out.
};

// These throw std::runtime_error.

/// The names in a list without instances, each once.
[[nodiscard]] std::vector<std::string> parse_units(const std::string& list);
/// Checks the options, and builds nothing. A unit named in one mode is left out of the other's `all`.
[[nodiscard]] testbench::Plan make_plan(const TwinOptions& options, const Config& config);
/// Verilates what the plan needs, and fills in its libraries.
void build_twins(testbench::Plan& plan, const Sources& sources, const Config& config);

/// `FIRST:LAST`, of which either may be left out. Throws std::runtime_error, naming the option.
[[nodiscard]] testbench::Window parse_window(std::string_view option, const std::string& text);

}  // namespace heddle::rtl
