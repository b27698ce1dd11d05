// All that the instances of one unit's twin share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "testbench/core/abi.h"
#include "testbench/core/recorder.h"
#include "testbench/plan/plan.h"

namespace heddle::testbench {

class Waves;

/// The RTL disagreed with its model, broke its contract or failed an assertion. what() is the whole report.
class Mismatch : public std::runtime_error {
 public:
  Mismatch(const std::string& report, model::Cycle cycle) : std::runtime_error(report), cycle_(cycle) {}
  [[nodiscard]] model::Cycle cycle() const { return cycle_; }

 private:
  model::Cycle cycle_;
};

struct TwinKind {
  /// Loads the plan's libraries, for the life of the process. Throws std::runtime_error.
  explicit TwinKind(UnitPlan unit_plan);

  [[nodiscard]] bool stands_in_for(unsigned instance) const;

  UnitPlan plan;
  std::vector<abi::MakeModel> variants;
  UnitStatistics statistics;
  std::map<std::string, unsigned> outputs;      ///< Those that an adapter has bound, with their numbers.
  uint64_t compared_outputs = 0;                ///< By number.
  std::map<std::string, unsigned> untimed_for;  ///< The instances whose cycles are no longer compared, by reason.
  Waves* waves = nullptr;
  std::map<unsigned, Recorder> recorders;  ///< By variant, of its first instance.
  /// Sees a mismatch before it is thrown, and may end the process: SystemC cannot go on after an exception.
  std::function<void(const Mismatch&)> on_mismatch;
  /// Sees each instance just before it is destroyed.
  std::function<void(abi::Model&)> on_end;
};

}  // namespace heddle::testbench
