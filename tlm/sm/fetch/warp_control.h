// The blocks and warps resident in an SM: what each does next, and what it waits for in between.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "isa/exec/block.h"
#include "tlm/core/hot_vector.h"
#include "tlm/core/ring.h"
#include "tlm/core/unit.h"
#include "tlm/sm/async_unit.h"
#include "tlm/sm/fetch/dependence_counters.h"
#include "tlm/sm/fetch/fetch_unit.h"
#include "tlm/sm/fetch/instruction_buffers.h"
#include "tlm/sm/kernel_run.h"
#include "tlm/sm/messages.h"

namespace heddle::model {

/// Offers each warp's next instruction to the scheduler, sends what issues on for its operands, and runs control
/// instructions itself. Every cycle of a resident warp goes into the statistics as an issue or as exactly one kind of
/// stall.
///
/// In a staged SM a warp has only its next bundle, of sm.issue_width aligned instructions, which is read from the cache
/// in the cycle after the one before was offered. After a branch or a barrier, at a join, and if that read has missed,
/// its scheduler restarts it. That unit takes new warps first, and then the others in the order of their issue. It has
/// one at a time, for a cycle for each of isa::Paths::steps() and a few more, until the cache has its instruction. The
/// scheduler's next cycle then goes to that warp's offer.
class WarpControl final : public Unit, public Residents {
 public:
  OutSocket<CodeResidence> residences{"residences"};
  OutSocket<Fetch> fetches{"fetches"};
  OutSocket<Admission> admissions{"admissions"};
  OutSocket<Offer> offers{"offers"};
  OutSocket<WriteBack> write_backs{"write_backs"};  ///< Of control instructions.
  OutSocket<Pause> pauses{"pauses"};
  InSocket<Issue> issues{"issues"};
  OutSocket<Operation> operations{"operations"};
  OutSocket<Operation> to_memory{"to_memory"};  ///< Control instructions that the load/store unit must know of.
  OutSocket<MemoryWait> memory_waits{"memory_waits"};
  OutSocket<SharedRelease> shared_releases{"shared_releases"};
  InSocket<Resume> resumes{"resumes"};
  InSocket<CounterRelease> releases{"releases"};
  InSocket<Translation> translations{"translations"};
  InSocket<Settled> settled{"settled"};
  OutSocket<BarrierRequest> to_barriers{"to_barriers"};
  InSocket<BarrierResponse> from_barriers{"from_barriers"};
  OutSockets<Operation> to_async{"to_async", kAsyncRoutes};
  OutSockets<Tenancy> tenancies{"tenancies", 2};
  InSocket<Handback> handbacks{"handbacks"};
  OutSocket<SmReport> to_dispatcher{"to_dispatcher"};

  /// `clock` is the SM's present cycle, as kernels read it.
  WarpControl(const sc_core::sc_module_name& name, const Site& site, const Cycle& clock);

  void start_block(const BlockStart& start);
  /// When tick_restarts() has work. It comes after the schedulers in its cycle.
  [[nodiscard]] Cycle restarts_due() const { return restarts_due_; }
  void tick_restarts();
  /// Before a host thread runs the SM.
  void move_to_this_thread();
  [[nodiscard]] bool empty() const { return free_blocks_ == low_bits(config_.max_blocks); }
  /// Tells the dispatcher of a fault in the instruction that issued last.
  void report_fault(const isa::Fault& fault, Cycle at);
  [[nodiscard]] bool faulted() const { return fault_.has_value(); }
  /// Adds to `out` until that holds `most`. Returns the number of resident blocks.
  size_t describe_blocks(std::vector<std::string>& out, size_t most) const;
  [[nodiscard]] const isa::Warp* warp_in(unsigned slot) const override { return warps_[slot].state; }
  [[nodiscard]] const isa::Warp* warp_in(unsigned block, unsigned index) const override {
    return index < blocks_[block].warps.size() ? warp_in(blocks_[block].warps[index]) : nullptr;
  }
  [[nodiscard]] isa::Warp& state_of(unsigned slot) { return *warps_[slot].state; }
  [[nodiscard]] Offer upcoming(unsigned slot) const override;
  [[nodiscard]] const ResidentBlock& block_of(unsigned slot) const override { return blocks_[warps_[slot].block]; }
  [[nodiscard]] const ResidentBlock* find_block(uint64_t grid, uint64_t cluster) const override;
  [[nodiscard]] uint64_t arithmetic_issued(unsigned scheduler) const override { return arithmetic_[scheduler]; }
  /// Adds each resident block.
  void list_standstills(std::vector<Standstill>& out) const;
  /// Where its next issue will be counted.
  [[nodiscard]] const ActivityTable::Row* activity_of(unsigned slot) const { return warps_[slot].activity; }
  void reset() override;

 private:
  /// Why and until when a warp cannot go on, whatever its operands.
  struct WarpStall {
    Cycle until = 0;
    Stall reason = Stall::kWait;
  };

  struct alignas(64) WarpSlot {
    isa::Warp* state = nullptr;
    const InstructionTiming* instruction = nullptr;  ///< On offer; once it has exited, the last that issued.
    ActivityTable::Row* activity = nullptr;          ///< Of that.
    KernelRun* run = nullptr;
    Cycle stalled_since = 0;
    Cycle stalled_until = 0;
    Stall stall_reason = Stall::kWait;
    uint8_t block = 0;
    uint8_t index = 0;           ///< In its block.
    bool watched = false;        ///< By a timeline, a Watcher or the asynchronous units.
    uint32_t first_at_hand = 0;  ///< The instructions that need no Fetch.
    uint32_t at_hand = 0;
    bool translating = false;     ///< Its entry of `translated_at_` may still matter.
    bool awaits_counter = false;  ///< Whose cycle has not been announced. Its offer, or its end, waits for that.
  };

  struct BlockSlot : ResidentBlock {
    Cycle start = 0;
  };

  /// How a warp stands with the asynchronous units.
  struct AsyncState {
    Cycle held_since = kNever;
    Cycle failing_since = kNever;  ///< Of its waits on an mbarrier.
    Cycle failed_at = 0;
  };

  /// What a staged warp still waits for before its next offer.
  struct Gate {
    WarpStall stall;
    unsigned closed = 0;
    bool lacks_next = false;  ///< The bundle after the one on offer.
  };
  struct Restart {
    unsigned warp = 0;
    uint32_t pc = 0;
    uint32_t steps = 0;
    unsigned entries = 0;  ///< That it reads of a table.
    Stall reason = Stall::kBranchResolving;
    bool arrives = false;  ///< At a barrier.
    bool exits = false;
  };
  struct Restarter {
    enum class Phase : uint8_t { kIdle, kBarriers, kFetch };

    DelayLine<Restart> queue;
    Cycle queued_at = 0;            ///< When the last of those arrives. None passes another.
    Ring<uint32_t> logged_entries;  ///< Their addresses, if there is a PortLog.
    Restart restart;
    Phase phase = Phase::kIdle;
    Cycle at = 0;                                            ///< From when it is in that phase.
    std::array<Cycle, 2> issued_at{kNever / 2, kNever / 2};  ///< Its scheduler's last two issues.
  };

  // From instruction to instruction: warp_control.cpp.
  void receive_issue(Issue& issue);
  void dispatch_first_of_pair(WarpSlot& slot, const Issue& issue, WarpStall& stall);
  void account_for_stalls(WarpSlot& slot, const Issue& issue);
  void account_for_translation(WarpSlot& slot, const Issue& issue);
  /// Returns false if the warp waits for the memory pipeline.
  bool dispatch(WarpSlot& slot, unsigned warp, uint16_t pipe, WarpStall& stall);
  void show_issue(const WarpSlot& slot, unsigned warp, uint16_t pipe);
  bool run_control(unsigned warp, const InstructionTiming& instruction, WarpStall& stall);
  void wait_for_memory(unsigned warp, Stall reason, MemoryWait::Kind kind);
  void go_on(WarpSlot& slot, unsigned warp, WarpStall stall);
  static void turn_to(WarpSlot& slot, uint32_t pc);
  [[nodiscard]] Offer make_offer(WarpSlot& slot, unsigned warp, WarpStall stall, Cycle now);
  void fetch(WarpSlot& slot);
  void count_arithmetic(const Operation& operation);
  /// Holds the warp for its instruction's counters too. Returns its offer's earliest cycle.
  [[nodiscard]] Cycle await_counters(WarpSlot& slot, unsigned warp);
  void receive_counter(CounterRelease& release);
  /// If its counters now allow that.
  void offer_again(unsigned warp);
  /// Offers nothing more, once all its loads have come.
  void drain(WarpSlot& slot, unsigned warp);
  void stop(unsigned warp);
  void receive_resume(Resume& resume);
  void receive_translation(Translation& translation);
  void receive_release(BarrierResponse& response);

  // In a staged SM: restarts.cpp.
  void start_in_stages(const BlockSlot& block);
  void issue_in_stages(WarpSlot& slot, const Issue& issue);
  /// `pc` has just been offered.
  void look_ahead(unsigned warp, uint32_t pc, Cycle at);
  [[nodiscard]] bool has_instruction(unsigned warp, uint32_t pc, Cycle at, bool restarts);
  void open_gate(unsigned warp, WarpStall stall);
  void take_restart(Restarter& restarter, unsigned number);
  void tell_barriers(Restarter& restarter);
  /// Returns whether the restart is over.
  [[nodiscard]] bool fetch_for(Restarter& restarter, unsigned number);

  // With the asynchronous units: async_warps.cpp.
  void hand_over(unsigned warp);
  void receive_handback(Handback& handback);
  void announce(const BlockSlot& block, const isa::Warp* exited);
  /// kNever if it is getting on.
  [[nodiscard]] Cycle stands_still_since(unsigned warp) const;

  // From a block's start to its end: block_lifetime.cpp.
  void take_warp_slots(BlockSlot& block);
  void retire(unsigned warp, Cycle now);
  void end_block(unsigned number, Cycle now);
  /// Whether each of the launch's blocks has as many warps at every scheduler, in slots that may lie anywhere.
  [[nodiscard]] bool is_dealt_in_rows(const KernelRun& run) const;
  /// The free ones that such a block cannot use.
  [[nodiscard]] unsigned count_stranded_slots() const;
  /// One of the launch's blocks is ending.
  void report_room(KernelRun& run, Cycle now);
  void receive_settled(Settled& message);

  const Config& config_;
  const Cycle& now_;
  unsigned sm_;
  bool staged_;
  Cycle restarts_due_ = kNever;
  std::shared_ptr<Instruments> instruments_;
  InstructionBuffers buffers_;
  KernelRun* issuing_ = nullptr;
  std::thread::id thread_;  ///< That ran it last.
  HotVector<WarpSlot> warps_;
  HotVector<DependenceCounters> counters_;  ///< By warp, from the first launch of SASS on.
  std::vector<Cycle> translated_at_;        ///< By warp.
  std::vector<AsyncState> async_;           ///< By warp.
  std::vector<uint64_t> arithmetic_;        ///< By scheduler.
  std::vector<BlockSlot> blocks_;
  uint64_t free_blocks_ = 0;
  std::vector<uint8_t> free_warps_;  ///< By slot, 1 or 0.
  Cycle next_warp_start_ = 0;
  unsigned stagger_ = 0;  ///< How many schedulers round the next block starts.
  std::optional<isa::Fault> fault_;

  // Of a staged SM.
  std::vector<Gate> gates_;            ///< By warp.
  std::vector<Restarter> restarters_;  ///< By scheduler.
  DelayLine<unsigned> opening_;        ///< Blocks that the barrier unit has yet to hear of.
  DelayLine<unsigned> starting_;       ///< Warps.
  Cycle results_free_at_ = 0;          ///< For those of bar.red.
  uint32_t control_delay_ = 0;         ///< In its collector, of the last control instruction.
};

}  // namespace heddle::model
