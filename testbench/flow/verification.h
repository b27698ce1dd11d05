// Runs a unit's testbench on its twin.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "testbench/benches/bench.h"
#include "testbench/flow/coverage.h"
#include "testbench/flow/sources.h"

namespace heddle::rtl {

struct VerifyOptions {
  std::string config;                  ///< Takes the place of the bench's own setups.
  std::vector<std::string> overrides;  ///< On top of each setup.
  std::string scenario;                ///< Runs only the one of this name.
  std::string waves;
  uint64_t seed = 1;
  uint64_t effort = 1;
  double least_coverage = 0;  ///< In percent.
  bool strict = false;        ///< A warning of Verilator's is a failure.
  bool fail_fast = false;
};

struct CaseResult {
  std::string name;
  std::string failure{};  ///< Empty if it passed.
  std::string remark{};
};

struct UnitResult {
  std::string unit;
  std::vector<CaseResult> cases{};
  Coverage coverage{};

  [[nodiscard]] size_t failures() const;
};

/// Prints each result on standard output as it comes. Throws std::runtime_error if the RTL cannot be built or bound.
[[nodiscard]] UnitResult verify(const std::string& unit, const Sources& sources, const VerifyOptions& options);

}  // namespace heddle::rtl
