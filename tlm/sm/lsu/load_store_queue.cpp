#include "tlm/sm/lsu/load_store_queue.h"

#include <algorithm>

#include "configs/derived.h"
#include "tlm/core/extensions.h"
#include "tlm/sm/kernel_run.h"

namespace heddle::model {
namespace {

struct NextLine final : Prefetcher {
  void loaded(const L1Event& event, std::vector<Prefetch>& wanted) override {
    wanted.push_back({event.line + 1, kAllSectors, event.cached});
  }
};

}  // namespace

LoadStoreQueue::LoadStoreQueue(const sc_core::sc_module_name& name, const Site& site)
    : LoadStoreUnit(name),
      config_(site.config),
      instruments_(site.instruments),
      sm_(site.number),
      least_cycles_(access_cycles(config_)),
      replay_latency_(config_.shared_replay_latency),
      queue_cycles_(queue_cycles(config_)),
      staged_(config_.staged),
      caches_loads_(config_.l1_bytes != 0 && config_.l1_contents == "all"),
      caches_read_only_(config_.l1_bytes != 0 && config_.l1_contents != "local"),
      l1_reads_(config_),
      l1_banks_(paired_multicast, kLineBytes / 4),
      order_(config_),
      last_passes_(config_.max_threads / 32),
      constants_(config_, instruments_->port_log),
      prefetcher_(choose_policy<Prefetcher>(config_.prefetcher, site,
                                            {{"none", built_in<Prefetcher>}, {"next_line", built_in<NextLine>}})) {
  starts.deliver_to<&LoadStoreQueue::receive_start>(this);
  operations.deliver_to<&LoadStoreQueue::receive>(this);
  waits.deliver_to<&LoadStoreQueue::receive_wait>(this);
  shared_free.deliver_to<&LoadStoreQueue::receive_shared_free>(this);
  shared_done.deliver_to<&LoadStoreQueue::receive_shared_done>(this);
  l1_done.deliver_to<&LoadStoreQueue::receive_line>(this);
  l1_ready.deliver_to<&LoadStoreQueue::receive_ready>(this);
  claims.deliver_to<&LoadStoreQueue::receive_claim>(this);
  copy_counts.deliver_to<&LoadStoreQueue::receive_copy_count>(this);
  remote_done.deliver_to<&LoadStoreQueue::receive_remote_done>(this);
}

void LoadStoreQueue::reset() {
  queue_ = {};
  l1_reads_.drop_waiting();
  read_out_due_ = kNever;
  barriers_ = 0;
  free_from(0);
  head_started_ = part_started_ = false;
  transaction_ = {};
  global_sectors_ = 0;
  order_ = AccessOrder(config_);
  constants_.forget_waiting();
  strong_ = {};
  copies_.clear();
  ops_.clear();
  transfers_.clear();
}

[[gnu::noinline, gnu::flatten]] void LoadStoreQueue::tick(Cycle now) {
  if (read_out_due_ <= now) [[unlikely]] {
    read_out_next(now);
    if (head_due_ > now) return;
  }
  MemoryOp& op = queue_.front();
  if (!head_started_ && !start_head(op, now)) return;
  if (op.shared) {
    start_shared_part(op, now);
  } else if (op.reads_constants) [[unlikely]] {
    read_constants(op, now);
  } else if (op.address_groups == 0 || op.side_cycles != 0) {
    run_side_part(op, now);
  } else {
    send_transactions(op, now);
  }
}

inline bool LoadStoreQueue::start_head(MemoryOp& op, Cycle now) {
  if (claimed_until_ > now && !op.by_row) [[unlikely]] {
    free_from(claimed_until_);
    return false;
  }
  if (op.off_chip) {
    if (next_off_chip_ > now) {
      free_from(next_off_chip_);
      return false;
    }
    next_off_chip_ = now + op.instruction->off_chip_interval;
    tag_lookups_ = {};
    head_start_ = now;
  }
  head_started_ = true;
  head_by_row_ = op.by_row;
  head_ends_at_ = now + least_cycles(op.behind_barrier);
  return true;
}

inline void LoadStoreQueue::start_shared_part(MemoryOp& op, Cycle now) {
  Counters& counters = counters_of(op);
  head_started_ = op.side_cycles != 0 || op.off_chip;
  op.shared = false;
  free_at_ = kNever;
  SharedStart start{now, &op};
  ++op.unfinished;
  shared_starts.send(start);
  const Cycle ends_at = earliest_free(start.ends_at);
  counters.lsu_busy_cycles += ends_at - now;
  if (start.done_at != kNever) [[likely]] {
    --op.unfinished;
    op.done_at = start.done_at;
    free_at_ = ends_at;
  }
  if (!head_started_) leave_queue(now);
  free_from(free_at_);
}

// Of a shuffle or the like, a constant load, or an instruction that no lane runs.
[[gnu::noinline]] void LoadStoreQueue::run_side_part(MemoryOp& op, Cycle now) {
  Counters& counters = counters_of(op);
  const unsigned latency = op.side_cycles != 0 ? config_.constant_latency : 0;
  const unsigned cycles = std::max<unsigned>(std::exchange(op.side_cycles, 0), 1);
  const bool fixed = op.instruction->route == Route::kShuffle;
  const unsigned least = staged_ ? kStagedResumeCycles : 1;
  op.done_at = std::max(
      op.done_at, now + (fixed ? op.instruction->latency : cycles - 1 + subtract_to(least, latency, queue_cycles_)));
  if (op.address_groups == 0) leave_queue(now);
  occupy_until(now + cycles, now, counters);
}

[[gnu::noinline]] void LoadStoreQueue::read_constants(MemoryOp& op, Cycle now) {
  Counters& counters = counters_of(op);
  if (!std::exchange(part_started_, true))
    return occupy_until(constants_.read_waiting(op.side_cycles, *op.run, sm_, now), now, counters);
  part_started_ = false;
  op.reads_constants = 0;
  op.side_cycles = op.conflicts = 0;
  const Cycle end = now + subtract_to(1, config_.constant_interval, 1);
  op.done_at = end - 1 + subtract_to(kStagedResumeCycles, config_.constant_latency, queue_cycles_);
  if (op.address_groups == 0) leave_queue(now);
  occupy_until(end, now, counters);
}

void LoadStoreQueue::occupy_until(Cycle cycle, Cycle now, Counters& counters) {
  free_from(earliest_free(cycle));
  counters.lsu_busy_cycles += free_at_ - now;
}

void LoadStoreQueue::receive_claim(BankClaim& claim) {
  const Cycle stalled_until = head_by_row_ || free_at_ == kNever ? 0 : free_at_;
  claim.ends_at = claimed_until_ = std::max({claim.now, claimed_until_, stalled_until}) + claim.cycles;
}

[[gnu::flatten]] void LoadStoreQueue::receive_line(LineDone& message) {
  if (message.strong != nullptr && (message.op->kind == AccessKind::kRead || message.op->has_result())) {
    for (const isa::LaneTransfer& lane : message.strong->lanes) isa::return_lane(lane, *message.op->transfer);
  }
  end_part(*message.op, message.now, message.at, staged_ ? 1 : 0);  // A staged SM took the response a cycle ago.
}

inline void LoadStoreQueue::leave_queue(Cycle now) {
  MemoryOp& op = queue_.pop();
  const unsigned warp = op.warp;
  head_started_ = false;
  credits.send({now, warp});
  if (op.instruction->counts_sources()) releases.send({now + config_.lsu_operand_cycles, op.instruction, warp, false});
  order_.dequeue(warp);
  end_part(op, now, now + 1);
  resume_if_done(warp, now);
}

void LoadStoreQueue::end_part(MemoryOp& op, Cycle now, Cycle at, unsigned ago) {
  op.done_at = std::max(op.done_at, at);
  if (--op.unfinished != 0) return;
  if (op.missed && op.conflicts != 0 && (read_out_due_ != kNever || l1_reads_.free_at() > now)) [[unlikely]] {
    l1_reads_.wait_for_turn(op);
    read_out_due_ = std::min(read_out_due_, std::max(l1_reads_.free_at(), now + 1));
    next_cycle_ = std::min(next_cycle_, read_out_due_);
    return;
  }
  finish(op, now, ago);
}

[[gnu::noinline]] void LoadStoreQueue::read_out_next(Cycle now) {
  finish(l1_reads_.take_turn(), now, 0);
  read_out_due_ = l1_reads_.has_waiting() ? std::max(l1_reads_.free_at(), now + 1) : kNever;
  next_cycle_ = std::min(head_due_, read_out_due_);
}

inline void LoadStoreQueue::finish(MemoryOp& op, Cycle now, unsigned ago) {
  if (op.missed) {
    // Data that has had to be fetched is read out of the banks only now.
    op.done_at = std::max(op.done_at, l1_reads_.read_missed(now, op.data_passes) + 1);
  } else if (op.conflicts != 0) {
    replay(op);
  }
  op.done_at += op.prefetch ? 0 : op.instruction->extra_latency;
  if (op.run->traces(sm_) && op.due != 0) [[unlikely]] {
    op.run->trace_end(op.due - op.since_issue, op.warp, op.instruction->pc, op.done_at);
  }
  // A store may outlive its warp, but nothing with a result does.
  if (op.has_result()) {
    if (op.transfer != nullptr && !op.run->is_shadow) op.state->complete(*op.instruction->op, *op.transfer);
    write_backs.send({now, op.done_at, op.instruction, op.warp});
    if (op.instruction->counted) releases.send({op.done_at, op.instruction, op.warp, true});
  }
  if (op.off_chip) end_off_chip(op, now, ago);
  ops_.give_back(op);
}

[[gnu::noinline]] void LoadStoreQueue::replay(MemoryOp& op) {
  const Cycle first_pass = op.done_at - op.conflicts;
  if (!op.off_chip) op.done_at += Cycle{op.conflicts} * replay_latency_;
  const unsigned pace = config_.lsu_warp_pass_cycles;
  if (pace == 0 || !op.has_result()) return;
  Cycle& last_pass = last_passes_[op.warp];
  op.done_at = last_pass = std::max(op.done_at, std::max(first_pass, last_pass + pace) + Cycle{op.conflicts} * pace);
}

[[gnu::noinline]] void LoadStoreQueue::end_off_chip(MemoryOp& op, Cycle now, unsigned ago) {
  const bool copies = op.instruction->instruction->opcode == isa::Opcode::kCopyAsync && !op.prefetch;
  if (op.transfer != nullptr) {
    if (copies) {
      op.state->complete_copy(*op.transfer);
      order_.dequeue(op.warp);
    }
    strong_.remove(op.transfer->access);
    transfers_.give_back(*op.transfer);
  }
  if (copies) {
    order_.end_copy(op.warp, op.async_group);
    if (op.run->timing.uses_async_units) copy_ends.send({now, op.warp});
  }
  if (!op.prefetch) {
    order_.end_access(op.warp, op.has_result(), op.done_at);
    resume_if_done(op.warp, now, ago);
  }

  if (op.run->shares[sm_].end_access(op.done_at)) settled.send({now, op.run});
}

void LoadStoreQueue::resume_if_done(unsigned warp, Cycle now, unsigned ago) {
  if (!order_.is_waiting(warp)) return;
  const bool invalidates = config_.fence_invalidates_l1 && order_.orders_beyond_block(warp);
  const Cycle since = now - ago;
  const std::optional<Cycle> at = order_.finish_waiting(warp, since);
  if (!at) return;
  if (invalidates) l1_invalidations.send({since + (staged_ ? kStagedResumeCycles : 0)});
  resumes.send({now, *at, warp});
}

void LoadStoreQueue::receive_wait(MemoryWait& wait) {
  Cycle least = 0;
  if (wait.kind == MemoryWait::Kind::kFence) {
    least = wait.scope == isa::Scope::kBlock ? config_.block_fence_latency
                                             : config_.l2_latency + config_.device_fence_cycles;
    if (wait.scope == isa::Scope::kSystem) least += Cycle{config_.system_fence_ns} * config_.clock_mhz / 1000;
  }
  order_.start_waiting(wait, least);
  resume_if_done(wait.warp, wait.now);
}

}  // namespace heddle::model
