// The queue that every memory instruction and shuffle of an SM passes, in the order of issue.
#pragma once

#include <vector>

#include "configs/derived.h"
#include "tlm/core/pool.h"
#include "tlm/sm/lsu/access_order.h"
#include "tlm/sm/lsu/constant_cache.h"
#include "tlm/sm/lsu/copy_rows.h"
#include "tlm/sm/lsu/l1_read_port.h"
#include "tlm/sm/lsu/load_store_unit.h"
#include "tlm/sm/lsu/prefetcher.h"
#include "tlm/sm/lsu/shared/pass_counter.h"
#include "tlm/sm/lsu/strong_accesses.h"

namespace heddle::model {

/// Timing contract. An instruction reaches the head of the queue queue_cycles() after its issue at the earliest, and
/// holds the unit for at least 32 / sm.lsu.lanes cycles: shared lanes for as long as the banks are busy, constant lanes
/// for each distinct address, and global and local lanes for as long as the busiest of L1's tag banks and data banks.
/// Its place is credited when its last part has started. A barrier adds sm.lsu.barrier_cycles to that least time of a
/// later shared access, and so costs nothing beside one that keeps the banks longer anyway. A warp gets
/// the results of its conflicting loads, unless they miss, no faster than a pass in sm.lsu.warp_pass_cycles.
/// Remote lanes hold the unit for as long as their link is busy. A BankClaim starts when the unit is next free, and
/// no instruction starts during one; but it and a copy that goes past L1 by row do not wait for each other.
///
/// In a staged SM it is later by its delay in its collector. Its global lanes, and each word of its local ones, first
/// have a cycle in the coalescer. Each constant address has a cycle before its look-up, and one that misses keeps the
/// unit. Only the last part's latency counts, and a warp that waits goes on kStagedResumeCycles after what it waits
/// for.
class LoadStoreQueue : public LoadStoreUnit {
 public:
  LoadStoreQueue(const sc_core::sc_module_name& name, const Site& site);

  void tick(Cycle now) override;
  void reset() override;
  [[nodiscard]] bool serves_async_units() const override { return true; }

 private:
  // At an instruction's issue: load_store_issue.cpp.
  void receive(Operation& operation);
  void take_constant_path(const Operation& operation);
  void issue_access(MemoryOp& op, Cycle now);
  void issue_beyond_shared(MemoryOp& op, isa::MemoryAccess& access, Cycle now);
  void issue_global(MemoryOp& op, const isa::MemoryAccess& access, Cycle now);
  void issue_local(MemoryOp& op, isa::MemoryAccess& access, Cycle now);
  void issue_remote(MemoryOp& op, Cycle now);
  void move_data(MemoryOp& op, const isa::MemoryAccess& access);
  [[nodiscard]] bool take_barrier() {
    const bool any = barriers_ != 0;
    barriers_ -= any ? 1 : 0;
    return any;
  }
  [[nodiscard]] unsigned least_cycles(bool behind_barrier) const {
    return least_cycles_ + (behind_barrier ? config_.lsu_barrier_cycles : 0);
  }

  // At the head of the queue, and afterwards: load_store_queue.cpp.
  [[nodiscard]] bool start_head(MemoryOp& op, Cycle now);
  void start_shared_part(MemoryOp& op, Cycle now);
  void run_side_part(MemoryOp& op, Cycle now);
  void read_constants(MemoryOp& op, Cycle now);
  [[nodiscard]] Cycle earliest_free(Cycle cycle) const {
    return head_started_ ? cycle : std::max(cycle, head_ends_at_);
  }
  void free_from(Cycle cycle) {
    free_at_ = cycle;
    head_due_ = queue_.empty() ? kNever : std::max<Cycle>(cycle, queue_.front().due);
    next_cycle_ = std::min(head_due_, read_out_due_);
  }
  void occupy_until(Cycle cycle, Cycle now, Counters& counters);
  void leave_queue(Cycle now);
  /// Here and below, what has ended the part happened `ago` cycles before `now`.
  void end_part(MemoryOp& op, Cycle now, Cycle at, unsigned ago = 0);
  void read_out_next(Cycle now);
  void finish(MemoryOp& op, Cycle now, unsigned ago);
  /// Delays an access that conflicts.
  void replay(MemoryOp& op);
  void end_off_chip(MemoryOp& op, Cycle now, unsigned ago);
  void resume_if_done(unsigned warp, Cycle now, unsigned ago = 0);
  void receive_wait(MemoryWait& wait);
  void receive_start(L1Start& /*start*/) { constants_.invalidate(); }
  void receive_shared_free(SharedFree& message) { free_from(earliest_free(message.at)); }
  void receive_shared_done(SharedDone& message) { end_part(*message.op, message.now, message.at); }
  void receive_claim(BankClaim& claim);
  void receive_copy_count(CopyCount& count) { count.pending = order_.pending_copies(count.warp); }
  void receive_remote_done(RemoteDone& message) {
    end_part(*message.op, message.now, message.now + fill_cycles(config_));
  }
  void receive_line(LineDone& message);
  void receive_ready(L1Ready& message) {
    if (transaction_.valid) free_from(message.now);  // Otherwise it was a prefetch that L1 refused.
  }

  // Towards L1: load_store_lines.cpp.
  void send_transactions(MemoryOp& op, Cycle now);
  // Both return whether L1 took all of it.
  bool send_transaction(MemoryOp& op, const CoalescerOutput& from, Cycle now);
  bool send_copy(MemoryOp& op, Cycle now);
  [[nodiscard]] LineRequest request_for(MemoryOp& op, const CoalescerOutput& from, Cycle now) const;
  /// Returns whether L1 took it.
  bool send_line(LineRequest& request);
  void note_translation(const LineRequest& request);
  void report_load(const MemoryOp& op, const LineRequest& request);
  void send_prefetches(const MemoryOp& cause, Cycle now);
  /// Once all the lines of a load have been looked up in L1.
  void read_out(MemoryOp& op);
  void count_transaction(const MemoryOp& op);

  [[nodiscard]] Counters& counters_of(const MemoryOp& op) const { return op.run->shares[sm_].counters; }
  [[nodiscard]] Activity& activity_of(const MemoryOp& op) const {
    return op.run->shares[sm_].activity[op.instruction->pc];
  }

  const Config& config_;
  std::shared_ptr<Instruments> instruments_;
  unsigned sm_;
  unsigned least_cycles_;
  unsigned replay_latency_;
  unsigned queue_cycles_;
  bool staged_;
  bool caches_loads_;
  bool caches_read_only_;

  Chain<MemoryOp> queue_;
  unsigned barriers_ = 0;  ///< That no shared access has paid for yet.
  Cycle free_at_ = 0;      ///< kNever while the banks or L1 have yet to say.
  Cycle claimed_until_ = 0;
  Cycle head_due_ = kNever;
  Cycle read_out_due_ = kNever;  ///< While loads wait for their turn at `l1_reads_`.
  Cycle head_start_ = 0;
  Cycle head_ends_at_ = 0;                ///< The least that the present instruction holds the unit.
  Cycle next_off_chip_ = 0;               ///< When the next global or local instruction may start.
  std::array<uint8_t, 4> tag_lookups_{};  ///< Of the present instruction, by tag bank.
  unsigned global_sectors_ = 0;           ///< Of its transactions so far.
  bool head_started_ = false;
  bool part_started_ = false;    ///< Of a staged SM: its constants, or an access in the coalescer.
  bool head_by_row_ = false;     ///< Of the last instruction that started.
  CoalescerOutput transaction_;  ///< Valid while L1 has not taken it.

  L1ReadPort l1_reads_;
  PassCounter l1_banks_;
  AccessOrder order_;
  HotVector<Cycle> last_passes_;  ///< By warp: when its last load that conflicted is done.
  StrongAccesses strong_;
  Ring<CopyRows> copies_;  ///< Of the instructions in the queue that go `by_row`.
  ConstantCache constants_;
  Pool<MemoryOp> ops_;
  Pool<isa::Transfer> transfers_;
  Named<Prefetcher> prefetcher_;
  std::vector<Prefetch> wanted_;
};

}  // namespace heddle::model
