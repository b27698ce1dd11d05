// Answers the misses of the SM's instruction and constant caches, as their second levels.
#pragma once

#include <set>

#include "testbench/sm/residents.h"

namespace heddle::testbench::sm {

/// Timing contract. A launch's first line of code takes sm.cold_start_latency. From then on new code streams in at
/// sm.fetch_interval an instruction. A line that is wanted again takes sm.instruction_cache.level2_latency, unless it
/// follows the last. Constants take what a miss takes in the model. Parameters and tables are at hand.
class CodePort {
 public:
  explicit CodePort(Residents& sm) : sm_(sm) {}

  void start_launch() {
    seen_lines_.clear();
    launched_at_ = sm_.now;
    code_due_ = constant_due_ = kNever;
  }
  void step();
  /// Whether this step has given the RTL anything.
  [[nodiscard]] bool drives() const { return code_valid_.any() || constant_valid_.any(); }

 private:
  [[nodiscard]] Cycle code_arrival(uint64_t line);
  void send_code(uint64_t line);
  [[nodiscard]] Cycle constant_arrival(uint64_t line);
  [[nodiscard]] uint32_t constant_at(uint64_t word) const;

  Residents& sm_;
  const Port code_miss_ = sm_.twin.output("code_miss_o");
  const Port code_line_ = sm_.twin.output("code_line_o", kPcBits - 3);
  const Port code_valid_ = sm_.twin.input("code_valid_i");
  const Port code_ = sm_.twin.input("code_i", 32, 32);
  const Port constant_miss_ = sm_.twin.output("constant_miss_o");
  const Port constant_line_ = sm_.twin.output("constant_line_o", 20);
  const Port constant_valid_ = sm_.twin.input("constant_valid_i");
  const Port constant_ = sm_.twin.input("constant_i", 32, 16);

  Cycle launched_at_ = 0;
  Cycle code_due_ = kNever;
  Cycle constant_due_ = kNever;
  uint64_t last_line_ = 0;
  std::set<uint64_t> seen_lines_;
};

}  // namespace heddle::testbench::sm
