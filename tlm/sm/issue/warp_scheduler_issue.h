// The part of WarpScheduler that every instruction passes.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "tlm/sm/issue/warp_scheduler.h"

namespace heddle::model {

template <class Take>
void WarpScheduler::tick(Cycle now, Take take) {
  const uint32_t due = wake_warps(now, take);
  const unsigned first = first_;
  for (const unsigned turn : Members(std::rotr(due, static_cast<int>(first)))) {
    const unsigned number = (first + turn) % 32;
    Scheduler& scheduler = schedulers_[number];
    if (WarpState* const chosen = choose(scheduler, number, now)) take(issue(scheduler, number, *chosen, now));
  }
}

template <class Take>
uint32_t WarpScheduler::wake_warps(Cycle now, Take take) {
  post_reminder({});
  const unsigned slot = now % kWheelCycles;
  present_ = now;
  filled_ &= ~bit(slot);
  uint32_t due = std::exchange(due_schedulers_[slot], 0);
  unsigned first = 0;
  do {
    static_assert(kWheelCycles == 64);
    for (const unsigned member : Members(std::exchange(due_warps_[first + slot], 0))) {
      const unsigned warp = first + member;
      WarpState& state = warps_[warp];
      if (state.ready_at > now) [[unlikely]] {
        remind(warp, state.ready_at, now);
      } else if (state.next == nullptr) [[unlikely]] {
        take(retire(state, now));
      } else {
        Scheduler& scheduler = *state.owner;
        Availability& resource = *state.resource;
        state.blocked_before_ready = resource.blocked_before(now);
        state.paused_before_ready = scheduler.collectors.blocked_before(now);
        // If another warp wants the same resource, the scheduler is due already as soon as one of them can issue.
        due |= unsigned{resource.wanting == 0} << state.scheduler;
        resource.wanting |= state.itself;
        scheduler.ready |= state.itself;
      }
    }
    first += 64;
  } while (first < slots_);
  return due;
}

inline WarpScheduler::WarpState* WarpScheduler::choose(Scheduler& scheduler, unsigned number, Cycle now) {
  const Availability& queue = scheduler.resources[index_of(Resource::kMemory)];
  if (scheduler.next_issue > now) [[unlikely]] {
    look_again(number, scheduler.next_issue, now);
    return nullptr;
  }
  const WarpMask held_up = queue.wanting & ones_if(queue.at() > now);
  WarpMask candidates = scheduler.ready & ~held_up;
  Cycle retry = kNever;
  scheduler.state.now = now;
  while (candidates != 0) {
    const unsigned index = scheduler.policy.ask(
        "choose() or pick()", [&](IssuePolicy& policy) { return policy.choose(candidates, scheduler.state); });
    if (index >= 64 || (candidates & bit(index)) == 0) [[unlikely]] {
      decline(number, index, candidates, now);
      return nullptr;
    }
    WarpState& state = warps_[index * count_ + number];
    const Availability& resource = *state.resource;
    if (resource.at() <= now) return &state;
    if (shared_in_ == now && is_beaten(number, state.next->resource, now)) [[unlikely]] {
      look_again(number, now + 1, now);
      return nullptr;
    }
    retry = std::min(retry, resource.at());
    candidates &= ~resource.wanting;
  }
  look_again(number, earlier(retry, queue.wanted_at()), now);
  return nullptr;
}

inline Issue WarpScheduler::issue(Scheduler& scheduler, unsigned number, WarpState& state, Cycle now) {
  const unsigned index = state.index;
  Availability& resource = *state.resource;
  scheduler.ready &= ~state.itself;
  resource.wanting &= ~state.itself;
  scheduler.next_issue = now + issue_interval_;
  scheduler.state.last = index;
  scheduler.state.running &= ~state.itself;
  active_at_ = now;
  const InstructionTiming& instruction = *state.next;

  Issue issued{.now = now, .warp = state.warp, .count = 1};
  note_stalls(issued, state);
  issued.pipes[0] = take_resource(scheduler, number, instruction, now);
  reserve(state, instruction);
  if (state.pair) [[unlikely]] {
    if (const std::optional<uint16_t> pipe = issue_second(state, issued.pipes[0], now)) {
      issued.count = 2;
      issued.pipes[1] = *pipe;
    }
  }
  scheduler.policy.ask("issued()", [&](IssuePolicy& policy) { policy.issued(index); });

  const Availability& queue = scheduler.resources[index_of(Resource::kMemory)];
  const Cycle wanted = earlier(resource.wanted_at(), queue.wanted_at()) &
                       ones_if((scheduler.ready & ~(resource.wanting | queue.wanting)) == 0);
  look_again(number, later(wanted, scheduler.next_issue), now);
  return issued;
}

inline void WarpScheduler::note_stalls(Issue& issue, const WarpState& state) {
  issue.ready_at = state.ready_at;
  issue.throttled = state.resource->blocked() - state.blocked_before_ready;
  issue.paused = state.owner->collectors.blocked() - state.paused_before_ready;
  issue.operand_stall = state.operand_stall;
}

inline uint16_t WarpScheduler::take_resource(Scheduler& scheduler, unsigned number, const InstructionTiming& timing,
                                             Cycle now) {
  if (timing.resource == Resource::kMemory) {
    scheduler.resources[index_of(Resource::kMemory)].take(now, --scheduler.places == 0 ? kNever : now + 1);
    return 0;
  }
  if (timing.resource == Resource::kMultiplier && timing.interval >= wide_interval_) {
    scheduler.next_issue = std::max(scheduler.next_issue, now + wide_issue_cycles_);
  }
  const unsigned kind = index_of(pipe_kind(timing.resource));
  if ((private_kinds_ >> kind & 1U) != 0) {
    // The scheduler's view of such a pipe is all that there is to know of it.
    scheduler.resources[kind].take(now, now + timing.interval);
    if (kind == index_of(Resource::kSp)) {
      Availability& multiplier = scheduler.resources[index_of(Resource::kMultiplier)];
      multiplier.set(now, std::max(multiplier.at(), now + multiplier_interval(timing)));
    }
    return static_cast<uint16_t>(number);
  }
  if (timing.resource != Resource::kNone) return take_one_of_several_pipes(number, timing, now);
  scheduler.next_issue = std::max(scheduler.next_issue, now + timing.interval);
  return 0;
}

inline void WarpScheduler::offer(const Offer& offer) {
  WarpState& state = warps_[offer.warp];
  state.next = state.owner->state.next[state.index] = offer.instruction;
  state.ready_at = offer.earliest;
  state.pair = offer.pair;
  state.awaits = Awaits::kNothing;
  if (offer.instruction != nullptr) [[likely]] {
    state.owner->state.running |= state.itself;
    state.resource = &state.owner->resources[index_of(offer.instruction->resource)];
  }
  if (offer.earliest != kNever) [[likely]] {
    check_operands(state, offer.now);
  }
}

inline void WarpScheduler::write_back(const WriteBack& result) {
  if (warps_[result.warp].awaits != Awaits::kNothing) return write_back_awaited(result);
  scoreboard_.release(result.warp, *result.instruction, result.now, result.at);
}

inline void WarpScheduler::credit(const QueueCredit& credit) {
  const unsigned number = warps_[credit.warp].scheduler;
  Scheduler& scheduler = *warps_[credit.warp].owner;
  Availability& queue = scheduler.resources[index_of(Resource::kMemory)];
  if (scheduler.places++ != 0) return;
  queue.set(credit.now, credit.now + 1);
  present_ = credit.now;
  look_again(number, queue.wanting != 0 ? credit.now + 1 : kNever, credit.now);
}

inline void WarpScheduler::pause(const Pause& pause) {
  Scheduler& scheduler = schedulers_[pause.scheduler];
  scheduler.next_issue = later(scheduler.next_issue, pause.until);
  scheduler.collectors.set(pause.now, later(scheduler.collectors.at(), pause.until));
}

inline void WarpScheduler::check_operands(WarpState& state, Cycle now) {
  if (state.next == nullptr || state.next->many_entries || state.results + 2U > most_results_) [[unlikely]] {
    return check_many_operands(state, now);
  }
  await(state, scoreboard_.readiness(state.warp, *state.next), now);
}

inline void WarpScheduler::await(WarpState& state, Scoreboard::Readiness operands, Cycle now) {
  state.awaits = operands.at == kNever ? Awaits::kAnnouncement : Awaits::kNothing;
  if (operands.at == kNever) return;
  const Cycle ready_at = std::max(state.ready_at, operands.at);
  state.ready_at = ready_at;
  state.operand_stall = operands.cause;
  present_ = now;
  remind(state.warp, ready_at, now);
}

inline void WarpScheduler::remind(unsigned warp, Cycle at, Cycle now) {
  const unsigned slot = std::min(at, now + kWheelCycles - 1) % kWheelCycles;
  post_reminder({warp / 64 * kWheelCycles + slot, bit(warp % 64)});
  filled_ |= bit(slot);
}

inline void WarpScheduler::look_again(unsigned number, Cycle at, Cycle now) {
  const unsigned slot = std::min(at, now + kWheelCycles - 1) % kWheelCycles;
  const uint64_t needed = opaque(uint64_t{at != kNever});
  due_schedulers_[slot] |= needed << number;
  filled_ |= needed << slot;
}

}  // namespace heddle::model
