// Runs the executor beside the SM's RTL, and compares each instruction: its address, its lanes, the addresses and data
// of its access, and every value that it writes.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "isa/exec/barriers.h"
#include "testbench/sm/given_lines.h"
#include "testbench/sm/owed_operands.h"
#include "testbench/sm/owed_writes.h"
#include "testbench/sm/trace.h"

namespace heddle::testbench::sm {

/// The executor steps in the order of issue, which is also that of the load/store queue. It does not touch global
/// memory. It takes the RTL's word for clocks and for what services return.
class Checker {
 public:
  /// Is told of those lanes of a write that the executor could not have known.
  using Observer = std::function<void(unsigned warp, unsigned row, const isa::Row& values, isa::LaneMask lanes)>;

  Checker(const Trace& trace, Observer observer);

  [[nodiscard]] GivenLines& given_lines() { return given_; }
  void start_launch();
  void start_block(unsigned slot);
  void end_block(unsigned slot);
  void step();

 private:
  struct Expected : Access {
    uint64_t number = 0;
    isa::LaneMask global = 0;
    uint64_t words = 0;  ///< A bit for each of its data.
  };
  /// A register or a predicate that the RTL has yet to write.
  struct Awaited {
    isa::LaneMask lanes = 0;
    const model::InstructionTiming* instruction = nullptr;
    std::shared_ptr<const Expected> access{};
    bool trusted = false;
  };
  struct Slot {
    isa::Block block;
    isa::BarrierSet barriers;
  };

  [[nodiscard]] isa::Warp& reference(unsigned warp);
  [[nodiscard]] isa::Row& left_in(unsigned warp, unsigned row);
  void dispatch(const Issued& issued);
  [[nodiscard]] std::shared_ptr<const Expected> begin_access(const Issued& issued);
  void pass_barriers(unsigned warp);
  void require_written(unsigned warp, model::EntryRun run, const char* event);
  void compare_access(const Access& seen);
  /// Takes a write's lanes off those that are awaited.
  [[nodiscard]] const Awaited& claim(unsigned warp, uint64_t entry, isa::LaneMask lanes);
  void compare_write(unsigned writer);
  void compare_register(unsigned warp, unsigned row, isa::LaneMask lanes, const isa::Row& seen);
  void compare_predicate(unsigned warp, unsigned number, isa::LaneMask lanes, isa::LaneMask seen);
  [[nodiscard]] uint32_t expected_load(const Awaited& awaited, unsigned word, unsigned lane, uint32_t seen) const;

  const Trace& trace_;
  Residents& sm_;
  Observer observer_;
  std::vector<Slot> slots_;
  std::vector<std::vector<Awaited>> awaited_;  ///< By warp, and then by the model's scoreboard entry.
  std::deque<std::shared_ptr<const Expected>> accesses_;
  uint64_t next_access_ = 0;
  GivenLines given_;
  OwedWrites writes_{trace_};
  OwedOperands operands_{trace_};

  // What the RTL's memories hold, so that a kernel that reads what it has not written finds the same in both.
  std::vector<isa::Row> registers_;
  std::vector<std::array<isa::LaneMask, kPredicates>> predicates_;
  std::vector<std::byte> shared_;
  std::vector<std::vector<isa::Row>> local_;  ///< By warp.
};

}  // namespace heddle::testbench::sm
