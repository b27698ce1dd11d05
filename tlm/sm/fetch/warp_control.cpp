#include "tlm/sm/fetch/warp_control.h"

#include <algorithm>

namespace heddle::model {

WarpControl::WarpControl(const sc_core::sc_module_name& name, const Site& site, const Cycle& clock)
    : Unit(name),
      config_(site.config),
      now_(clock),
      sm_(site.number),
      staged_(site.config.staged),
      instruments_(site.instruments),
      buffers_(config_),
      warps_(config_.max_threads / 32),
      translated_at_(warps_.size()),
      async_(warps_.size()),
      arithmetic_(config_.schedulers),
      blocks_(config_.max_blocks) {
  issues.deliver_to<&WarpControl::receive_issue>(this);
  resumes.deliver_to<&WarpControl::receive_resume>(this);
  releases.deliver_to<&WarpControl::receive_counter>(this);
  translations.deliver_to<&WarpControl::receive_translation>(this);
  settled.deliver_to<&WarpControl::receive_settled>(this);
  from_barriers.deliver_to<&WarpControl::receive_release>(this);
  handbacks.deliver_to<&WarpControl::receive_handback>(this);
  reset();
}

[[gnu::flatten]] void WarpControl::receive_issue(Issue& issue) {
  const unsigned warp = issue.warp;
  const unsigned count = issue.count;
  WarpSlot& slot = warps_[warp];
  account_for_stalls(slot, issue);
  issuing_ = slot.run;
  if (count == 0) return retire(warp, now_);
  if (buffers_.can_run_dry()) [[unlikely]]
    buffers_.issue(warp, now_, count);
  if (staged_) [[unlikely]]
    return issue_in_stages(slot, issue);
  WarpStall stall;
  if (count == 2) [[unlikely]]
    dispatch_first_of_pair(slot, issue, stall);
  if (dispatch(slot, warp, issue.pipes[count - 1], stall)) go_on(slot, warp, stall);
}

void WarpControl::dispatch_first_of_pair(WarpSlot& slot, const Issue& issue, WarpStall& stall) {
  ++slot.run->shares[sm_].counters.dual_issues;
  dispatch(slot, issue.warp, issue.pipes[0], stall);
  turn_to(slot, slot.instruction->pc + 1);
}

inline void WarpControl::account_for_stalls(WarpSlot& slot, const Issue& issue) {
  ActivityTable::Row& activity = *slot.activity;
  activity.stalled(slot.stall_reason) += slot.stalled_until - slot.stalled_since;
  activity.stalled(issue.operand_stall) += issue.ready_at - slot.stalled_until;
  activity.throttled += issue.throttled;
  const Cycle passed_over = issue.now - issue.ready_at - issue.throttled;
  const Cycle paused = earlier(issue.paused, passed_over);
  activity.paused += paused;
  activity.passed_over += passed_over - paused;
  if (slot.translating) [[unlikely]] {
    account_for_translation(slot, issue);
  }
  slot.stalled_since = issue.now + 1;
}

[[gnu::noinline]] void WarpControl::account_for_translation(WarpSlot& slot, const Issue& issue) {
  const Cycle translated_at = translated_at_[issue.warp];
  const auto rename = [&](Stall reason, Cycle from, Cycle to) {
    const Cycle cycles = reason == Stall::kLongScoreboard ? std::clamp(translated_at, from, to) - from : 0;
    slot.activity->stalled(Stall::kLongScoreboard) -= cycles;
    slot.activity->stalled(Stall::kTranslation) += cycles;
  };
  rename(slot.stall_reason, slot.stalled_since, slot.stalled_until);
  rename(issue.operand_stall, slot.stalled_until, issue.ready_at);
  slot.translating = translated_at > issue.now;
}

void WarpControl::receive_translation(Translation& translation) {
  warps_[translation.warp].translating = true;
  translated_at_[translation.warp] = std::max(translated_at_[translation.warp], translation.until);
}

bool WarpControl::dispatch(WarpSlot& slot, unsigned warp, uint16_t pipe, WarpStall& stall) {
  const InstructionTiming& instruction = *slot.instruction;
  ActivityTable::Row& activity = *slot.activity;
  ++activity.warp_instructions;
  activity.thread_instructions += count_bits(slot.state->active_lanes());

  stall = {now_ + instruction.stall_count, instruction.stall_count_reason};
  if (slot.watched) [[unlikely]] {
    show_issue(slot, warp, pipe);
  }
  if (instruction.route <= Route::kShuffle) {
    Operation operation{now_, &instruction, slot.state, slot.run, static_cast<uint16_t>(warp), pipe, 0};
    if (instruction.counted) counters_[warp].raise(instruction);
    operations.send(operation);
    if (instruction.counted && instruction.route < Route::kMemory) count_arithmetic(operation);
    if (instruction.acquires) [[unlikely]] {
      wait_for_memory(warp, Stall::kLongScoreboard, MemoryWait::Kind::kAcquire);
      return false;
    }
  } else if (!run_control(warp, instruction, stall)) {
    return false;
  }
  // Besides a taken branch, this is a path that stops at a join and makes way for another.
  if (slot.state->pc() != instruction.pc + 1)
    stall = {std::max(stall.until, now_ + instruction.taken_stall_count), Stall::kBranchResolving};
  return true;
}

[[gnu::noinline]] void WarpControl::show_issue(const WarpSlot& slot, unsigned warp, uint16_t pipe) {
  if (slot.run->timing.uses_async_units && slot.instruction->route < Route::kMemory &&
      slot.instruction->resource != Resource::kUniform)
    ++arithmetic_[warp % config_.schedulers];
  slot.run->sample_issue(sm_, now_);
  const uint64_t block = blocks_[slot.block].index;
  if (slot.run->traces(sm_)) slot.run->trace_issue(now_, warp, block, slot.index, *slot.instruction, pipe);
  if (!instruments_->watching()) return;
  instruments_->show({now_, sm_, warp, block, slot.instruction->pc, slot.state->active_lanes(),
                      *slot.instruction->instruction, slot.run->launch.record});
}

[[gnu::noinline]] bool WarpControl::run_control(unsigned warp, const InstructionTiming& instruction, WarpStall& stall) {
  if (instruction.async_route != AsyncRoute::kNone) [[unlikely]] {
    hand_over(warp);
    return false;
  }
  WarpSlot& slot = warps_[warp];
  const isa::Instruction& machine = *instruction.instruction;
  const isa::LaneMask before = slot.state->active_lanes();
  const bool guarded_off = slot.state->guarded_lanes(*instruction.op) == 0;
  if (staged_) {
    Operation operation{now_, &instruction, slot.state, slot.run, static_cast<uint16_t>(warp)};
    operations.send(operation);
    control_delay_ = operation.delay;
  }
  slot.state->execute(*instruction.op);
  if (instruction.has_result) write_backs.send({now_, now_ + control_delay_ + config_.sp_latency, &instruction, warp});

  switch (machine.opcode) {
    case isa::Opcode::kBranch:
    case isa::Opcode::kBranchTable:
    case isa::Opcode::kBranchIf:
    case isa::Opcode::kJump:
      if (const isa::LaneMask after = slot.state->active_lanes(); after != before && (after & ~before) == 0) {
        ++slot.activity->divergent_branches;
        const bool jumped = slot.state->pc() != instruction.pc + 1;
        stall = {(jumped ? std::max(stall.until, now_ + instruction.taken_stall_count) : stall.until) +
                     config_.divergence_latency,
                 Stall::kBranchResolving};
      }
      break;
    case isa::Opcode::kSleep:
      stall = {stall.until + Cycle{slot.state->sleep_nanoseconds()} * config_.clock_mhz / 1000, Stall::kSleeping};
      break;
    case isa::Opcode::kFence:
      if (guarded_off) break;
      if (machine.has(isa::kAcquire)) {
        wait_for_memory(warp, Stall::kLongScoreboard, MemoryWait::Kind::kAcquire);
        return false;
      }
      ++slot.run->shares[sm_].counters.fence_requests;
      wait_for_memory(warp, Stall::kMembar, MemoryWait::Kind::kFence);
      return false;
    case isa::Opcode::kBarrier:
    case isa::Opcode::kCommitAsync:
      to_memory.send({now_, &instruction, slot.state, slot.run, static_cast<uint16_t>(warp)});
      break;
    case isa::Opcode::kWaitAsync:
      wait_for_memory(warp, Stall::kLongScoreboard, MemoryWait::Kind::kCopies);
      return false;
    default:
      break;
  }
  return true;
}

[[gnu::noinline]] void WarpControl::wait_for_memory(unsigned warp, Stall reason, MemoryWait::Kind kind) {
  warps_[warp].stall_reason = reason;
  const isa::Instruction& machine = *warps_[warp].instruction->instruction;
  memory_waits.send({now_, warp, kind, machine.scope, static_cast<unsigned>(machine.offset)});
}

void WarpControl::receive_resume(Resume& resume) {
  WarpSlot& slot = warps_[resume.warp];
  if (staged_ && gates_[resume.warp].closed != 0) return open_gate(resume.warp, {resume.at, slot.stall_reason});
  if (slot.stall_reason == Stall::kDrain) {
    slot.stalled_until = resume.at;
    return drain(slot, resume.warp);
  }
  go_on(slot, resume.warp, {resume.at, slot.stall_reason});
}

void WarpControl::go_on(WarpSlot& slot, unsigned warp, WarpStall stall) {
  if (slot.state->state() != isa::WarpState::kReady) [[unlikely]] {
    stop(warp);
    return;
  }
  turn_to(slot, slot.state->pc());
  offers.send(make_offer(slot, warp, stall, now_));
}

inline void WarpControl::turn_to(WarpSlot& slot, uint32_t pc) {
  const int64_t distance = int64_t{pc} - slot.instruction->pc;
  slot.instruction += distance;
  slot.activity += distance;
}

inline Offer WarpControl::make_offer(WarpSlot& slot, unsigned warp, WarpStall stall, Cycle now) {
  if (buffers_.can_run_dry() && buffers_.next_at(warp) > stall.until) [[unlikely]] {
    stall = {buffers_.next_at(warp), Stall::kNoInstruction};
  }
  slot.stalled_until = stall.until;
  slot.stall_reason = stall.reason;
  if (slot.instruction->pc - slot.first_at_hand >= slot.at_hand) [[unlikely]] {
    fetch(slot);
  }
  const bool pair = slot.instruction->pairs_with_next && slot.state->path_continues();
  return {now, slot.instruction->awaited != 0 ? await_counters(slot, warp) : slot.stalled_until, slot.instruction, warp,
          pair};
}

[[gnu::noinline]] void WarpControl::count_arithmetic(const Operation& operation) {
  const InstructionTiming& instruction = *operation.instruction;
  DependenceCounters& counters = counters_[operation.warp];
  counters.lower(instruction, false, operation.now + operation.delay + instruction.interval);
  if (instruction.has_result) counters.lower(instruction, true, operation.now + operation.delay + instruction.latency);
}

inline Cycle WarpControl::await_counters(WarpSlot& slot, unsigned warp) {
  const DependenceCounters::Readiness ready = counters_[warp].readiness(*slot.instruction);
  slot.awaits_counter = ready.at == kNever;
  if (slot.awaits_counter) return kNever;
  if (ready.at > slot.stalled_until) {
    slot.activity->stalled(slot.stall_reason) += slot.stalled_until - slot.stalled_since;
    slot.stalled_since = std::exchange(slot.stalled_until, ready.at);
    slot.stall_reason = ready.cause;
  }
  return slot.stalled_until = std::max(slot.stalled_until, now_ + 1);
}

void WarpControl::receive_counter(CounterRelease& release) {
  counters_[release.warp].lower(*release.instruction, release.written, release.at);
  if (warps_[release.warp].awaits_counter) offer_again(release.warp);
}

[[gnu::noinline]] void WarpControl::offer_again(unsigned warp) {
  WarpSlot& slot = warps_[warp];
  if (slot.stall_reason == Stall::kDrain) return drain(slot, warp);
  if (const Cycle earliest = await_counters(slot, warp); earliest != kNever)
    offers.send({now_, earliest, slot.instruction, warp, slot.instruction->pairs_with_next});
}

void WarpControl::drain(WarpSlot& slot, unsigned warp) {
  const Cycle at = slot.run->launch.record.is_sass ? counters_[warp].drained().at : 0;
  slot.awaits_counter = at == kNever;
  if (slot.awaits_counter) return;
  slot.stalled_until = std::max({slot.stalled_until, at, now_ + 1});
  offers.send({now_, slot.stalled_until, nullptr, warp});
}

[[gnu::noinline]] void WarpControl::fetch(WarpSlot& slot) {
  if (staged_) return;
  Fetch fetch{slot.run, slot.instruction->pc, slot.stalled_until};
  fetches.send(fetch);
  slot.first_at_hand = fetch.first;
  slot.at_hand = fetch.end - fetch.first;
  if (fetch.arrives <= slot.stalled_until) return;
  slot.stalled_until = fetch.arrives;
  slot.stall_reason = Stall::kNoInstruction;
}

[[gnu::noinline]] void WarpControl::stop(unsigned warp) {
  WarpSlot& slot = warps_[warp];
  if (slot.state->state() == isa::WarpState::kExited) {
    to_barriers.send({now_, BarrierRequest::Kind::kExit, slot.block, slot.index});
    wait_for_memory(warp, Stall::kDrain, MemoryWait::Kind::kQueue);
    return;
  }
  to_barriers.send({now_, BarrierRequest::Kind::kArrive, slot.block, slot.index, slot.state->arrival()});
}

[[gnu::flatten]] void WarpControl::receive_release(BarrierResponse& response) {
  const BlockSlot& block = blocks_[response.block];
  if (response.deadlocked) {
    issuing_ = block.run;
    throw isa::Fault(isa::FaultKind::kDeadlock,
                     "deadlock: every warp of a block waits at a barrier\n" + block.state.describe());
  }
  for (const unsigned index : Members(response.release.warps)) {
    const unsigned warp = block.warps[index];
    warps_[warp].state->leave_barrier(response.release);
    if (!staged_ || gates_[warp].closed == 0) [[likely]] {
      go_on(warps_[warp], warp, {response.at, Stall::kBarrier});
    } else if (warps_[warp].instruction->has_result) {
      // The results of bar.red go to the registers one after another.
      constexpr Cycle kInterval = 2, kWriteCycles = 6;
      results_free_at_ = std::max(results_free_at_, response.at) + kInterval;
      open_gate(warp, {results_free_at_ + kWriteCycles, Stall::kBarrier});
    } else {
      open_gate(warp, {response.at, Stall::kBarrier});
    }
  }
}

}  // namespace heddle::model
