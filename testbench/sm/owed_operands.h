// The sources of the last instructions, against which those that leave for the coprocessor are checked.
#pragma once

#include <deque>
#include <vector>

#include "testbench/sm/trace.h"

namespace heddle::testbench::sm {

/// Only the RTL's decoder says which will leave, so this keeps those of all that can still be in a collector.
class OwedOperands {
 public:
  explicit OwedOperands(const Trace& trace) : trace_(trace), sm_(trace.sm), issued_(trace.schedulers) {}

  void clear();
  /// `state` is that of warp `warp` in the executor, which has yet to run the instruction.
  void add(unsigned warp, const model::InstructionTiming& instruction, const isa::Warp& state);
  /// Compares what leaves in this cycle.
  void step();

 private:
  void compare(const Bypassed& expected, const Bypassed& seen) const;

  const Trace& trace_;
  Residents& sm_;
  std::vector<std::deque<Bypassed>> issued_;  ///< By scheduler.
};

}  // namespace heddle::testbench::sm
