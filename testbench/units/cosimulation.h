// Puts twins into a GPU.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "testbench/core/twin_kind.h"
#include "tlm/core/unit_factory.h"

namespace heddle::testbench {

/// It must outlive the model::Gpu that is given its units().
class Cosimulation {
 public:
  /// `stop` gets the report of the first mismatch, and should end the process. Throws std::runtime_error.
  Cosimulation(const Plan& plan, const std::function<void(const std::string&)>& stop);
  ~Cosimulation();

  [[nodiscard]] model::UnitFactory& units() { return units_; }

  /// What each of the plan's units has done since the last call.
  [[nodiscard]] std::vector<UnitStatistics> take_statistics();
  /// Completes the waves and the recordings, which then take no more.
  void close_files();

 private:
  /// Lets the twin stand in for the units that have its name, wherever its plan says.
  void offer(TwinKind& kind);

  std::unique_ptr<Waves> waves_;
  std::list<TwinKind> kinds_;
  model::UnitFactory units_;
};

}  // namespace heddle::testbench
