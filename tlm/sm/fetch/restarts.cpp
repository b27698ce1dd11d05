// How a staged SM's warps go on after a branch, a barrier, a join or a miss. RTL twin: heddle_reconvergence.
#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <tuple>

#include "configs/derived.h"
#include "tlm/sm/fetch/warp_control.h"

namespace heddle::model {
namespace {

constexpr Cycle kQueuedCycles = 2;  // From an issue until its restart is in the queue.
constexpr Cycle kUntilIssue = 3;    // From a restart's hit.
constexpr Cycle kUntilFetch = 2;    // From taking a restart that has nothing to work out.
constexpr Cycle kEntrySteps = 3;    // From taking a restart to its first entry of a table, and on to each next.

using Entries = boost::container::static_vector<uint32_t, isa::kWarpSize>;

/// The addresses of those that an indirect branch or call reads: each once, the highest lane's first.
Entries table_entries(const isa::Warp& warp, const isa::Op& op, isa::LaneMask lanes) {
  const bool calls = op.instruction->opcode == isa::Opcode::kCallIndirect;
  Entries entries;
  if (!calls && op.instruction->opcode != isa::Opcode::kBranchTable) return entries;
  for (unsigned lane = isa::kWarpSize; lane-- != 0;) {
    const uint32_t address = (*warp.source(op, 0))[lane] + (calls ? PortUse::kFunction : op.instruction->target);
    if ((lanes & bit(lane)) != 0 && std::ranges::count(entries, address) == 0) entries.push_back(address);
  }
  return entries;
}

/// What an instruction takes of its scheduler's restart unit, besides its table and its steps on the warp's paths.
unsigned own_steps(const isa::Warp& warp, const isa::Op& op, isa::LaneMask lanes) {
  if (lanes == 0) return 0;
  switch (op.instruction->opcode) {
    case isa::Opcode::kBranch:
      return lanes != warp.active_lanes() ? 1 : 0;
    case isa::Opcode::kExit:
      return 1;
    case isa::Opcode::kReturn:
      return 3;
    case isa::Opcode::kCall:
    case isa::Opcode::kBranchTable:
      return 4;
    case isa::Opcode::kCallIndirect:
      return 6;
    default:
      return 0;
  }
}

bool needs_operands(isa::Opcode opcode) {
  return opcode == isa::Opcode::kBarrier || opcode == isa::Opcode::kReturn || opcode == isa::Opcode::kBranchTable ||
         opcode == isa::Opcode::kCallIndirect;
}

}  // namespace

void WarpControl::start_in_stages(const BlockSlot& block) {
  opening_.push(now_ + 1, block.slot);
  const Cycle due = now_ + subtract_to(kLeastStartCycles, config_.block_start_latency, kUntilFetch + kUntilIssue);
  for (const unsigned warp : block.warps) {
    gates_[warp] = {.stall = {now_, Stall::kNoInstruction}, .closed = 1};
    starting_.push(due, warp);
  }
  restarts_due_ = std::min(restarts_due_, now_ + 1);
}

[[gnu::noinline]] void WarpControl::issue_in_stages(WarpSlot& slot, const Issue& issue) {
  const unsigned warp = issue.warp;
  Restarter& restarter = restarters_[warp % config_.schedulers];
  restarter.issued_at = {now_, restarter.issued_at[0]};
  WarpStall stall;
  if (issue.count == 2) dispatch_first_of_pair(slot, issue, stall);
  const InstructionTiming& instruction = *slot.instruction;
  if (instruction.async_route != AsyncRoute::kNone) {
    dispatch(slot, warp, 0, stall);
    return;
  }

  isa::Warp& state = *slot.state;
  const isa::Opcode opcode = instruction.instruction->opcode;
  const isa::LaneMask lanes = state.guarded_lanes(*instruction.op);
  const bool joins = !state.path_continues();
  Restart restart{.warp = warp, .steps = own_steps(state, *instruction.op, lanes) - state.paths().steps()};
  for (const uint32_t address : table_entries(state, *instruction.op, lanes)) {
    ++restart.entries;
    if (instruments_->port_log != nullptr) restarter.logged_entries.push(address);
  }
  Gate& gate = gates_[warp];
  gate.stall = {};
  gate.closed = 2;  // Until the end of this, and until the instruction lets its warp go on.
  if (dispatch(slot, warp, issue.pipes[issue.count - 1], stall) && state.state() == isa::WarpState::kReady)
    --gate.closed;

  restart.arrives = state.state() == isa::WarpState::kAtBarrier;
  restart.exits = state.state() == isa::WarpState::kExited;
  const auto follow = [&](isa::Warp& moved) {
    restart.pc = moved.pc();
    restart.steps += moved.paths().steps();
  };
  if (restart.arrives && joins) {
    isa::Warp released = state;
    released.leave_barrier({});  // The real release writes the barrier's result again.
    follow(released);
  } else {
    follow(state);
  }
  if (restart.pc != instruction.pc + 1)
    stall = {std::max(stall.until, now_ + instruction.taken_stall_count), Stall::kBranchResolving};

  const bool starts_bundle = restart.pc % config_.issue_width == 0;
  if (instruction.route == Route::kBranch || opcode == isa::Opcode::kBarrier || joins ||
      restart.pc != instruction.pc + 1 || restart.arrives || (starts_bundle && gate.lacks_next)) {
    const bool waits = lanes != 0 && needs_operands(opcode);
    restart.reason = instruction.route == Route::kBranch || joins ? Stall::kBranchResolving : Stall::kNoInstruction;
    restarter.queued_at =
        std::max(restarter.queued_at, now_ + (waits ? control_delay_ + kCollectCycles + 1 : kQueuedCycles));
    restarter.queue.push(restarter.queued_at, restart);
    restarts_due_ = std::min(restarts_due_, now_ + kQueuedCycles);
    ++gate.closed;
  } else if (starts_bundle) {
    look_ahead(warp, restart.pc, now_ + 1);
  }
  open_gate(warp, restart.exits ? WarpStall{} : stall);
}

void WarpControl::look_ahead(unsigned warp, uint32_t pc, Cycle at) {
  const uint32_t next = pc - pc % config_.issue_width + config_.issue_width;
  gates_[warp].lacks_next = next < warps_[warp].run->timing.code.size() && !has_instruction(warp, next, at, false);
}

bool WarpControl::has_instruction(unsigned warp, uint32_t pc, Cycle at, bool restarts) {
  WarpSlot& slot = warps_[warp];
  if (pc - slot.first_at_hand < slot.at_hand) return true;
  Fetch fetch{slot.run, pc, at, restarts ? std::optional(warp % config_.schedulers) : std::nullopt};
  fetches.send(fetch);
  if (fetch.arrives > at) {
    if (!restarts || fetch.arrives == kNever) return false;
    restarters_[warp % config_.schedulers].at = fetch.arrives;
    if (pc - fetch.first >= fetch.end - fetch.first) std::tie(fetch.first, fetch.end) = std::pair(pc, pc + 1);
  }
  slot.first_at_hand = fetch.first;
  slot.at_hand = fetch.end - fetch.first;
  return fetch.arrives <= at;
}

void WarpControl::open_gate(unsigned warp, WarpStall stall) {
  Gate& gate = gates_[warp];
  if (stall.until > gate.stall.until) gate.stall = stall;
  if (--gate.closed != 0) return;
  WarpSlot& slot = warps_[warp];
  if (slot.state->state() != isa::WarpState::kExited) return go_on(slot, warp, gate.stall);
  slot.stalled_until = gate.stall.until;
  slot.stall_reason = Stall::kDrain;
  drain(slot, warp);
}

[[gnu::noinline]] void WarpControl::tick_restarts() {
  bool barriers_are_free = !opening_.ready(now_);
  if (!barriers_are_free) {
    const BlockSlot& block = blocks_[opening_.pop()];
    to_barriers.send({now_, BarrierRequest::Kind::kBlockStart, static_cast<uint8_t>(block.slot),
                      static_cast<uint8_t>(block.live_warps)});
  }
  uint32_t restarted = 0;
  restarts_due_ = std::min(opening_.next(), std::max(starting_.next(), next_warp_start_));
  for (unsigned number = 0; number < restarters_.size(); ++number) {
    Restarter& restarter = restarters_[number];
    if (restarter.at <= now_) {
      if (restarter.phase == Restarter::Phase::kIdle) {
        take_restart(restarter, number);
      } else if (restarter.phase == Restarter::Phase::kFetch) {
        restarted |= unsigned{fetch_for(restarter, number)} << number;
      } else if (std::exchange(barriers_are_free, false)) {
        tell_barriers(restarter);
      }
    }
    const bool is_idle = restarter.phase == Restarter::Phase::kIdle;
    restarts_due_ = std::min(restarts_due_, std::max(restarter.at, is_idle ? restarter.queue.next() : 0));
  }
  for (const unsigned number : Members(restarted)) {
    const Restart& restart = restarters_[number].restart;
    if (!restart.exits) look_ahead(restart.warp, restart.pc, now_ + 2);
    open_gate(restart.warp, {now_ + kUntilIssue, restart.reason});
  }
  restarts_due_ = std::max(restarts_due_, now_ + 1);
}

void WarpControl::take_restart(Restarter& restarter, unsigned number) {
  if (starting_.ready(now_) && next_warp_start_ <= now_ && starting_.front() % config_.schedulers == number) {
    restarter.restart = {.warp = starting_.pop(), .reason = Stall::kNoInstruction};
    next_warp_start_ = now_ + config_.warp_start_interval;
  } else if (restarter.queue.ready(now_)) {
    restarter.restart = restarter.queue.pop();
  } else {
    return;
  }
  const Restart& restart = restarter.restart;
  restarter.phase = restart.arrives || restart.exits ? Restarter::Phase::kBarriers : Restarter::Phase::kFetch;
  restarter.at = now_ + (restart.arrives ? 1 : kUntilFetch + restart.steps + kEntrySteps * restart.entries);
  for (unsigned entry = 1; entry <= restart.entries && instruments_->port_log != nullptr; ++entry) {
    instruments_->port_log->insert(
        {now_ + kEntrySteps * entry, PortUse::Port::kTableEntry, number, restarter.logged_entries.pop()});
  }
}

void WarpControl::tell_barriers(Restarter& restarter) {
  const Restart& restart = restarter.restart;
  restarter.phase = Restarter::Phase::kFetch;
  restarter.at = now_ + (restart.arrives ? kUntilFetch + restart.steps : 1);
  stop(restart.warp);
}

bool WarpControl::fetch_for(Restarter& restarter, unsigned number) {
  const auto issued = [&](Cycle ago) {
    return restarter.issued_at[0] + ago == now_ || restarter.issued_at[1] + ago == now_;
  };
  // The cycle after an issue has the cache's port, and the next one with a chance to issue is not to be taken away.
  if (issued(1) || (config_.issue_interval > 2 && issued(config_.issue_interval - 1))) {
    if (config_.issue_interval == 1) pauses.send({now_, now_ + 2, number});
    return false;
  }
  const Restart& restart = restarter.restart;
  if (!restart.exits && !has_instruction(restart.warp, restart.pc, now_, true)) return false;
  pauses.send({now_, now_ + 2, number});
  restarter.phase = Restarter::Phase::kIdle;
  restarter.at = now_ + 1;
  return true;
}

}  // namespace heddle::model
