// All that the instances of one unit's twin share.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "testbench/core/abi.h"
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
  Waves* waves = nullptr;
  /// Sees a mismatch before it is thrown, and may end the process: SystemC cannot go on after an exception.
  std::function<void(const Mismatch&)> on_mismatch;
  /// Sees each instance just before it is destroyed.
  std::function<void(abi::Model&)> on_end;
};

}  // namespace heddle::testbench
