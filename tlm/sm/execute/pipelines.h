// The arithmetic pipelines of one route.
#pragma once

#include "tlm/core/hot_vector.h"
#include "tlm/sm/execute/arithmetic_unit.h"

namespace heddle::model {

/// Timing contract. A pipe's first stage takes an instruction once it has its sources and the one before has gone in,
/// which takes that one's `interval` cycles. Until then the instruction stays in its collector, and so in the end
/// pauses its scheduler. The later stages never stall: the result can be used its latency after it was taken.
class Pipelines : public ArithmeticUnit {
 public:
  Pipelines(const sc_core::sc_module_name& name, const Site& site);

 protected:
  /// Passes the first stage, which sets the operation's delay.
  void enter(Operation& operation) {
    Cycle& free_at = first_stages_free_at_[operation.instruction->first_pipe + operation.pipe];
    const Cycle taken = later(operation.now + operation.delay, free_at);
    operation.delay = static_cast<uint32_t>(taken - operation.now);
    free_at = taken + operation.instruction->interval;
  }
  void compute(const Operation& operation) {
    const InstructionTiming& instruction = *operation.instruction;
    operation.state->execute(*instruction.op);
    write_backs.send(
        {operation.now, operation.now + operation.delay + instruction.latency, &instruction, operation.warp});
  }

 private:
  void run(Operation& operation);

  HotVector<Cycle> first_stages_free_at_;  ///< By the SM's number for the pipe.
};

}  // namespace heddle::model
