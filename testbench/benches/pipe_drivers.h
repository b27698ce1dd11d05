// The two ways in which the SP's and the SFU's benches drive a pipe: beside the model, and alone.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "testbench/benches/bench_kernel.h"
#include "testbench/core/twin.h"
#include "testbench/units/twins.h"
#include "tlm/sm/execute/arithmetic_unit.h"

namespace heddle::testbench {

/// Source i of the instruction is in BenchKernel::registers(i), or is BenchKernel::predicate(i).
struct PipeStep {
  isa::Instruction instruction;
  isa::LaneMask lanes = isa::kAllLanes;
  std::array<isa::LaneMask, 4> predicates{};
  std::array<isa::Row, 6> sources{};  ///< The low words, then the high words.
};

/// Stands in for the schedulers: issues each step to a free pipe of a unit in lockstep.
class PipeIssuer final : public sc_core::sc_module {
 public:
  PipeIssuer(const sc_core::sc_module_name& name, Trial& trial, TwinMaker<model::ArithmeticUnit>* make_twin);

  /// Before each step it waits for a cycle, again and again, with this chance.
  void run(std::span<const PipeStep> steps, unsigned pause_percent);

 private:
  void ignore(model::WriteBack& /*result*/) {}  // In lockstep they are the model's.
  bool next_cycle();

  model::OutSocket<model::Operation> operations_{"operations"};
  model::InSocket<model::WriteBack> write_backs_{"write_backs"};
  Trial& trial_;
  std::unique_ptr<model::ArithmeticUnit> unit_;
  std::array<std::vector<Cycle>, model::kPipeKinds> free_at_;
  Cycle now_ = 0;
};

/// The unit's first kind of pipe with no model beside it, for a comparison with an independent oracle.
class LonePipe {
 public:
  LonePipe(Trial& trial, model::Resource resource);

  /// Bind the operand ports through this, and then reset it.
  [[nodiscard]] Twin& twin() { return twin_; }
  /// Issues whole warps back to back. `present(i)` sets the operands of warp i. Returns each warp's result_o.
  [[nodiscard]] std::vector<isa::Row> stream(size_t warps, const std::function<void(size_t)>& present);
  [[nodiscard]] Cycle now() const { return now_; }

 private:
  model::PipeGroup group_;
  Twin twin_;
  Port issue_valid_, lanes_, result_valid_, results_;
  Cycle now_ = 0;
};

}  // namespace heddle::testbench
