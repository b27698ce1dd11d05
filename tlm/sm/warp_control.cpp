#include "tlm/sm/warp_control.h"

#include <algorithm>

namespace heddle::model {
namespace {

uint64_t& stalls_of(Activity& activity, Stall reason) { return activity.stalls[static_cast<size_t>(reason)]; }

Stall throttle_of(const InstructionTiming& instruction) {
  if (instruction.resource != Resource::kMemory) return Stall::kMathPipeThrottle;
  return instruction.result_stall == Stall::kLongScoreboard ? Stall::kLgThrottle : Stall::kMioThrottle;
}

}  // namespace

WarpControl::WarpControl(const sc_core::sc_module_name& name, const Config& config, unsigned sm, const Cycle& clock)
    : sc_core::sc_module(name),
      config_(config),
      now_(clock),
      sm_(sm),
      dual_issue_(config.issue_width > 1),
      warps_(config.max_threads / 32),
      blocks_(config.max_blocks) {
  issues.deliver_to<&WarpControl::receive_issues>(this);
  resumes.deliver_to<&WarpControl::receive_resume>(this);
  settled.deliver_to<&WarpControl::receive_settled>(this);
  from_barriers.deliver_to<&WarpControl::receive_release>(this);
  reset();
}

void WarpControl::receive_issues(IssueCycle& cycle) {
  for (const Issue& issue : cycle.issues) {
    WarpSlot& slot = warps_[issue.warp];
    issuing_ = slot.run;
    account_for_stalls(slot, issue, cycle.now);
    if (issue.count == 0) [[unlikely]] {
      retire(issue.warp, cycle.now);
      continue;
    }
    Hold hold;
    bool free = dispatch(issue.warp, *slot.instruction, issue.pipes[0], hold);
    if (issue.count == 2) {
      ++slot.run->counters.dual_issues;
      free = dispatch(issue.warp, *++slot.instruction, issue.pipes[1], hold);
    }
    if (free) go_on(issue.warp, hold);
  }
}

inline void WarpControl::account_for_stalls(WarpSlot& slot, const Issue& issue, Cycle now) {
  Activity& activity = slot.activity[slot.instruction->pc];
  stalls_of(activity, slot.hold_reason) += slot.held_until - slot.stalled_since;
  stalls_of(activity, issue.operand_stall) += issue.ready_at - slot.held_until;
  stalls_of(activity, throttle_of(*slot.instruction)) += issue.throttled;
  stalls_of(activity, Stall::kNotSelected) += now - issue.ready_at - issue.throttled;
  slot.stalled_since = now + 1;
}

inline bool WarpControl::dispatch(unsigned warp, const InstructionTiming& instruction, uint16_t pipe, Hold& hold) {
  WarpSlot& slot = warps_[warp];
  Activity& activity = slot.activity[instruction.pc];
  ++activity.warp_instructions;
  activity.thread_instructions += count_bits(slot.state->active_lanes());

  hold.until = now_ + instruction.rest;
  if (slot.traced) [[unlikely]] {
    slot.run->trace_issue(now_, warp, blocks_[slot.block].index, slot.index, instruction, pipe);
  }
  Operation operation{now_, &instruction, slot.state, slot.run, static_cast<uint16_t>(warp), pipe};
  if (const auto route = static_cast<unsigned>(instruction.route); route < kArithmeticRoutes) {
    to_pipelines[route].send(operation);
  } else if (instruction.resource == Resource::kMemory) {
    to_memory.send(operation);
    if (instruction.acquires) [[unlikely]] {
      wait_for_memory(warp, Stall::kLongScoreboard, MemoryWait::Kind::kAccesses);
      return false;
    }
  } else if (!run_control(warp, instruction, hold)) {
    return false;
  }
  // Besides a taken branch, this is a path that stops at a join and makes way for another.
  if (slot.state->pc() != instruction.pc + 1)
    hold = {std::max(hold.until, now_ + config_.branch_latency), Stall::kBranchResolving};
  return true;
}

bool WarpControl::run_control(unsigned warp, const InstructionTiming& instruction, Hold& hold) {
  WarpSlot& slot = warps_[warp];
  const isa::Instruction& machine = *instruction.instruction;
  const isa::LaneMask before = slot.state->active_lanes();
  slot.state->execute(*instruction.op);
  if (instruction.writes[0].count != 0 || instruction.writes[1].count != 0) {
    write_backs.send({now_, now_ + config_.sp_latency, &instruction, warp});
  }

  switch (machine.opcode) {
    case isa::Opcode::kBranch:
    case isa::Opcode::kBranchTable:
      if (const isa::LaneMask after = slot.state->active_lanes(); after != before && (after & ~before) == 0) {
        ++slot.activity[instruction.pc].divergent_branches;
        const bool jumped = slot.state->pc() != instruction.pc + 1;
        hold = {
            (jumped ? std::max(hold.until, now_ + config_.branch_latency) : hold.until) + config_.divergence_latency,
            Stall::kBranchResolving};
      }
      break;
    case isa::Opcode::kTimingOnly:
      if (machine.mode != 0) hold.reason = Stall::kBranchResolving;
      break;
    case isa::Opcode::kSleep:
      hold = {hold.until + Cycle{slot.state->sleep_nanoseconds()} * config_.clock_mhz / 1000, Stall::kSleeping};
      break;
    case isa::Opcode::kFence:
      if (machine.scope == isa::Scope::kBlock) break;  // One queue keeps an SM's accesses in order.
      wait_for_memory(warp, Stall::kMembar, MemoryWait::Kind::kAccesses);
      return false;
    case isa::Opcode::kCommitAsync:
      to_memory.send({now_, &instruction, slot.state, slot.run, static_cast<uint16_t>(warp)});
      break;
    case isa::Opcode::kWaitAsync:
      wait_for_memory(warp, Stall::kLongScoreboard, MemoryWait::Kind::kCopies, static_cast<unsigned>(machine.offset));
      return false;
    default:
      break;
  }
  return true;
}

void WarpControl::wait_for_memory(unsigned warp, Stall reason, MemoryWait::Kind kind, unsigned groups) {
  warps_[warp].hold_reason = reason;
  memory_waits.send({now_, warp, kind, groups});
}

void WarpControl::receive_resume(Resume& resume) {
  WarpSlot& slot = warps_[resume.warp];
  if (slot.hold_reason == Stall::kDrain) {
    slot.held_until = resume.at;
    offers.send({now_, resume.at, nullptr, resume.warp});
    return;
  }
  // A fence is itself a round trip to L2.
  go_on(resume.warp, {resume.at + (slot.hold_reason == Stall::kMembar ? config_.l2_latency : 0), slot.hold_reason});
}

inline void WarpControl::go_on(unsigned warp, Hold hold) {
  WarpSlot& slot = warps_[warp];
  if (slot.state->state() != isa::WarpState::kReady) [[unlikely]] {
    stop(warp);
    return;
  }
  slot.instruction = slot.code + slot.state->pc();
  if (slot.state->pc() >= slot.fetched) [[unlikely]] {
    fetch(slot, hold);
  }
  slot.held_until = hold.until;
  slot.hold_reason = hold.reason;
  const bool pair = dual_issue_ && slot.instruction->pairs_with_next && slot.state->path_continues();
  offers.send({now_, hold.until, slot.instruction, warp, pair});
}

// A prefetcher streams a launch's code in once, a little ahead of the first warp to need it.
void WarpControl::fetch(WarpSlot& slot, Hold& hold) {
  constexpr uint32_t kLine = 8;  // In instructions, like the next.
  constexpr uint32_t kLead = 64;
  KernelRun::Share& share = slot.run->shares[sm_];
  if (const uint32_t pc = slot.state->pc(); pc >= share.fetched) {
    const uint32_t end = pc - pc % kLine + kLine;
    const Cycle lead = Cycle{kLead} * config_.fetch_interval;
    const Cycle streamed = share.fetched_at + Cycle{std::min(end - share.fetched, kLead)} * config_.fetch_interval;
    share.fetched_at = std::max(streamed + lead, hold.until) - lead;
    share.fetched = end;
  }
  if (share.fetched_at > hold.until) {
    hold = {share.fetched_at, Stall::kNoInstruction};
  } else {
    slot.fetched = share.fetched;
  }
}

void WarpControl::stop(unsigned warp) {
  WarpSlot& slot = warps_[warp];
  if (slot.state->state() == isa::WarpState::kExited) {
    to_barriers.send({now_, BarrierRequest::Kind::kExit, slot.block, slot.index});
    wait_for_memory(warp, Stall::kDrain, MemoryWait::Kind::kQueue);
    return;
  }
  to_barriers.send({now_, BarrierRequest::Kind::kArrive, slot.block, slot.index, slot.state->arrival()});
}

void WarpControl::receive_release(BarrierResponse& response) {
  const BlockSlot& block = blocks_[response.block];
  if (response.deadlocked) {
    issuing_ = block.run;
    report_fault(
        {isa::FaultKind::kDeadlock, "deadlock: every warp of a block waits at a barrier\n" + block.state.describe()},
        response.at);
    return;
  }
  for (const unsigned index : Members(response.release.warps)) {
    const unsigned warp = block.warps[index];
    warps_[warp].state->leave_barrier(response.release);
    go_on(warp, {response.at, Stall::kBarrier});
  }
}

}  // namespace heddle::model
