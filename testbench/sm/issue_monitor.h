// Counts the instructions that the SM's RTL issues, and why its warps wait.
#pragma once

#include <deque>
#include <vector>

#include "testbench/sm/trace.h"

namespace heddle::testbench::sm {

/// The trace does not say which pipes are free. A ready warp is taken to wait for its pipe or its queue in the cycles
/// in which its scheduler is free to issue, and issues nothing.
class IssueMonitor {
 public:
  explicit IssueMonitor(const Trace& trace)
      : trace_(trace), sm_(trace.sm), warps_(trace.warps), schedulers_(trace.schedulers) {}

  void start_block(unsigned slot);
  void step();
  void reset();

 private:
  struct Result {
    Cycle at = 0;
    model::Stall cause = model::Stall::kWait;
  };
  struct Pending {
    const model::InstructionTiming* instruction = nullptr;
    Cycle issued = 0;
  };
  struct Warp {
    Cycle counted_to = kNever;
    Cycle offered_at = 0;
    Issued last{};
    std::array<Pending, 16> entries{};
    std::vector<Result> results{};  ///< By the model's scoreboard entry.
  };

  /// The cycles in which it could take no further instruction, in order.
  struct Scheduler {
    std::deque<Cycle> issuing;
    std::deque<Cycle> paused;
  };

  void note_schedulers();
  void count_issue(const Issued& issued, uint64_t entries, bool is_second);
  void count_stalls(Warp& warp, const Issued& issued);
  void note_release(unsigned number, uint64_t entries);
  void retire(unsigned number);

  const Trace& trace_;
  Residents& sm_;
  std::vector<Warp> warps_;
  std::vector<Scheduler> schedulers_;
  uint64_t pairs_ = 0;
  uint64_t waiting_ = 0;
};

}  // namespace heddle::testbench::sm
