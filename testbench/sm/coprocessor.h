// Runs the instructions that the SM's RTL sends out, on the executor.
#pragma once

#include <map>

#include "testbench/sm/residents.h"

namespace heddle::testbench::sm {

/// Timing contract. It takes an instruction in any cycle, and has its results in the next; those of a texture fetch
/// after l2.latency. The SM's schedulers keep to the rates and latencies of FP64 and mma.
class Coprocessor {
 public:
  explicit Coprocessor(Residents& sm) : sm_(sm) {}

  void reset() { results_.clear(); }
  void step();
  /// Whether this step has given the RTL anything.
  [[nodiscard]] bool drives() const { return result_valid_.any(); }

 private:
  struct Result {
    uint64_t tag = 0;
    unsigned step = 0;
    isa::LaneMask lanes = 0;
    isa::LaneMask truths = 0;
    isa::Row row{};
  };

  void execute();
  void load_sources(isa::Warp& warp, const isa::Instruction& instruction) const;

  Residents& sm_;
  const Port room_ = sm_.twin.input("coprocessor_room_i");
  const Port valid_ = sm_.twin.output("coprocessor_valid_o");
  const Port ahead_ = sm_.twin.output("coprocessor_ahead_o");
  const Port pc_ = sm_.twin.output("coprocessor_pc_o", kPcBits);
  const Port tag_ = sm_.twin.output("coprocessor_tag_o", 45);
  const Port lanes_ = sm_.twin.output("coprocessor_lanes_o", 32);
  const Port truths_ = sm_.twin.output("coprocessor_truths_o", 32, 4);
  const Port rows_ = sm_.twin.output("coprocessor_rows_o", 32, 32 * kOperandRows);
  const Port result_valid_ = sm_.twin.input("result_valid_i");
  const Port result_ready_ = sm_.twin.output("result_ready_o");
  const Port result_tag_ = sm_.twin.input("result_tag_i", 45);
  const Port result_step_ = sm_.twin.input("result_step_i", 2);
  const Port result_lanes_ = sm_.twin.input("result_lanes_i", 32);
  const Port result_truths_ = sm_.twin.input("result_truths_i", 32);
  const Port result_row_ = sm_.twin.input("result_row_i", 32, 32);

  std::multimap<Cycle, Result> results_;
};

}  // namespace heddle::testbench::sm
