#include "tlm/sm/warp_scheduler.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tlm/core/bits.h"

namespace heddle::model {
namespace {

/// Visits the pipes that a scheduler may use, its own first, until `visit` returns true.
template <class Visit>
void for_usable_pipes(const PipeGroup& group, unsigned scheduler, unsigned schedulers, Visit visit) {
  for (unsigned pipe = scheduler * group.own; pipe < (scheduler + 1) * group.own; ++pipe) {
    if (visit(pipe)) return;
  }
  for (unsigned pipe = schedulers * group.own; pipe < group.pipes; ++pipe) {
    if (visit(pipe)) return;
  }
}

}  // namespace

WarpScheduler::WarpScheduler(const Config& config)
    : due_warps_(size_t{kWheelCycles} * divide_up(config.max_threads / 32, 64)),
      count_(config.schedulers),
      issue_interval_(config.issue_interval),
      multiply_passes_(config.multiply_passes),
      wide_hold_(wide_multiply_hold(config)),
      wide_issue_cycles_(config.wide_issue_cycles),
      issues_(config.max_threads / 32 + count_),
      warps_(config.max_threads / 32),
      schedulers_(count_),
      scoreboard_(config.max_threads / 32),
      layout_(lay_out_pipes(config)) {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    warps_[warp].scheduler = static_cast<uint8_t>(warp % count_);
    warps_[warp].index = static_cast<uint8_t>(warp / count_);
    schedulers_[warp % count_].history.last = warp / count_;
  }
  for (Scheduler& scheduler : schedulers_) {
    scheduler.policy = make_issue_policy(config);
    scheduler.queue_places = config.lsu_queue;
  }
  for (unsigned kind = 0; kind < kPipeKinds; ++kind) {
    pipes_[kind].resize(layout_[kind].pipes);
    if (layout_[kind].pipes == count_ && layout_[kind].own == 1) private_kinds_ |= 1U << kind;
  }
}

void WarpScheduler::admit(const Admission& admission) {
  const WarpState& state = warps_[admission.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  if (std::exchange(scheduler.admitted_at, admission.now) != admission.now) scheduler.youngest_block = 0;
  scheduler.youngest_block |= bit(state.index);

  IssueHistory& history = scheduler.history;
  for (unsigned index = 0; index <= warps_.back().index; ++index) {
    history.older[index] &= ~bit(state.index);
    history.block[index] &= ~bit(state.index);
  }
  history.older[state.index] = ~bit(state.index);
  for (const unsigned index : Members(scheduler.youngest_block)) history.block[index] = scheduler.youngest_block;
  scoreboard_.clear(admission.warp, admission.scoreboard_entries);
}

void WarpScheduler::offer(const Offer& offer) {
  WarpState& state = warps_[offer.warp];
  state.instruction = offer.instruction;
  state.ready_at = offer.earliest;
  state.pair = offer.pair;
  state.resource = offer.instruction != nullptr ? offer.instruction->resource : Resource::kNone;
  check_operands(state, offer.warp, offer.now);
}

void WarpScheduler::write_back(const WriteBack& result) {
  scoreboard_.release(result.warp, *result.instruction, result.now, result.at);
  if (WarpState& state = warps_[result.warp]; state.unannounced) check_operands(state, result.warp, result.now);
}

void WarpScheduler::credit(const QueueCredit& credit) {
  const unsigned number = warps_[credit.warp].scheduler;
  Scheduler& scheduler = schedulers_[number];
  if (scheduler.queue_places++ > 0) return;
  scheduler.resources[index_of(Resource::kMemory)].set(credit.now, credit.now + 1);
  present_ = credit.now;
  look_again_if(scheduler.wanting[index_of(Resource::kMemory)] != 0, number, credit.now + 1);
}

void WarpScheduler::prefetch_for(size_t issues) const {
  if (issues < size_t{4} * count_) return;
  for (const Scheduler& scheduler : schedulers_) {
    prefetch_bytes(&scheduler, offsetof(Scheduler, history) + 2 * kHostLineBytes);
  }
  prefetch_table(due_warps_, issues);
  prefetch_table(warps_, issues / 4);
  scoreboard_.prefetch_for(issues / 4);
}

[[gnu::flatten]] std::span<const Issue> WarpScheduler::tick(Cycle now) {
  const uint32_t due = wake_warps(now);
  const unsigned first = first_;
  for (const unsigned turn : Members(std::rotr(due, static_cast<int>(first)))) {
    const unsigned number = (first + turn) % 32;
    choose(schedulers_[number], number, now);
  }
  return {issues_.data(), next_issue_};
}

inline void WarpScheduler::check_operands(WarpState& state, unsigned warp, Cycle now) {
  const Scoreboard::Readiness operands = state.instruction != nullptr
                                             ? scoreboard_.readiness(warp, *state.instruction)
                                             : Scoreboard::Readiness{scoreboard_.drained_at(warp), Stall::kDrain};
  state.unannounced = operands.at == kNever;
  if (state.unannounced) return;
  const Cycle ready_at = std::max(state.ready_at, operands.at);
  state.ready_at = ready_at;
  state.operand_stall = operands.cause;
  present_ = now;
  remind(warp, ready_at, now);
}

inline void WarpScheduler::remind(unsigned warp, Cycle at, Cycle now) {
  const unsigned slot = std::min(at, now + kWheelCycles - 1) % kWheelCycles;
  due_warps_[warp / 64 * kWheelCycles + slot] |= bit(warp % 64);
  filled_ |= bit(slot);
}

inline void WarpScheduler::look_again_if(bool needed, unsigned number, Cycle cycle) {
  due_schedulers_[cycle % kWheelCycles] |= unsigned{needed} << number;
  filled_ |= uint64_t{needed} << cycle % kWheelCycles;
}

inline uint32_t WarpScheduler::wake_warps(Cycle now) {
  const unsigned slot = now % kWheelCycles;
  present_ = now;
  next_issue_ = issues_.data();
  filled_ &= ~bit(slot);
  uint32_t due = std::exchange(due_schedulers_[slot], 0);
  for (unsigned first = 0; first < due_warps_.size(); first += 64) {
    static_assert(kWheelCycles == 64);
    for (const unsigned member : Members(std::exchange(due_warps_[first + slot], 0))) {
      const unsigned warp = first + member;
      WarpState& state = warps_[warp];
      if (state.ready_at > now) [[unlikely]] {
        remind(warp, state.ready_at, now);
      } else if (state.instruction == nullptr) [[unlikely]] {
        *next_issue_++ = {.warp = static_cast<uint16_t>(warp), .operand_stall = Stall::kDrain, .ready_at = now};
      } else {
        Scheduler& scheduler = schedulers_[state.scheduler];
        state.blocked_before_ready = scheduler.resources[index_of(state.resource)].blocked_before(now);
        scheduler.wanting[index_of(state.resource)] |= bit(state.index);
        scheduler.ready |= bit(state.index);
        due |= 1U << state.scheduler;
      }
    }
  }
  return due;
}

inline void WarpScheduler::choose(Scheduler& scheduler, unsigned number, Cycle now) {
  WarpMask candidates = scheduler.candidates();
  if (candidates == 0) return;
  if (scheduler.next_issue > now) return look_again_if(true, number, scheduler.next_issue);
  Cycle retry = now + kWheelCycles - 1;
  do {
    const bool alone = (candidates & (candidates - 1)) == 0;
    const unsigned warp =
        (alone ? lowest(candidates) : scheduler.policy->pick(candidates, scheduler.history)) * count_ + number;
    const WarpState& state = warps_[warp];
    const Cycle free_at = scheduler.resources[index_of(state.resource)].at();
    if (free_at <= now) {
      issue(scheduler, state, warp, now);
      return look_again_if(scheduler.candidates() != 0, number, scheduler.next_issue);
    }
    retry = std::min(retry, free_at);
    candidates &= ~scheduler.wanting[index_of(state.resource)];
  } while (candidates != 0);
  look_again_if(true, number, retry);
}

inline void WarpScheduler::issue(Scheduler& scheduler, const WarpState& state, unsigned warp, Cycle now) {
  const InstructionTiming& instruction = *state.instruction;
  const unsigned index = state.index;
  scheduler.ready &= ~bit(index);
  scheduler.wanting[index_of(state.resource)] &= ~bit(index);
  scheduler.next_issue = now + issue_interval_;
  scheduler.history.last = index;

  Issue& issued = *next_issue_++;
  issued.warp = static_cast<uint16_t>(warp);
  issued.count = 1;
  note_stalls(issued, state, scheduler);
  issued.pipes = {take_resource(scheduler, state.scheduler, instruction, now), 0};
  scoreboard_.reserve(warp, instruction);
  if (state.pair) issue_second(issued, now);
  scheduler.policy->issued(index);
}

[[gnu::noinline]] void WarpScheduler::issue_second(Issue& issued, Cycle now) {
  const WarpState& state = warps_[issued.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  const InstructionTiming& second = state.instruction[1];
  if (scheduler.resources[index_of(second.resource)].at() > now || scoreboard_.readiness(issued.warp, second).at > now)
    return;
  issued.count = 2;
  issued.pipes[1] = take_resource(scheduler, state.scheduler, second, now);
  scoreboard_.reserve(issued.warp, second);
}

inline void WarpScheduler::note_stalls(Issue& issue, const WarpState& state, const Scheduler& scheduler) {
  const Availability& resource = scheduler.resources[index_of(state.resource)];
  issue.ready_at = state.ready_at;
  issue.throttled = resource.blocked() - state.blocked_before_ready;
  issue.operand_stall = state.operand_stall;
}

inline uint16_t WarpScheduler::take_resource(Scheduler& scheduler, unsigned number, const InstructionTiming& timing,
                                             Cycle now) {
  if (timing.resource == Resource::kMultiplier && timing.hold >= wide_hold_) {
    scheduler.next_issue = std::max(scheduler.next_issue, now + wide_issue_cycles_);
  }
  const unsigned kind = index_of(pipe_kind(timing.resource));
  if ((private_kinds_ >> kind & 1U) != 0) {
    // The scheduler's view of such a pipe is all that there is to know of it.
    scheduler.resources[kind].take(now, now + timing.hold);
    if (kind == index_of(Resource::kSp)) {
      Availability& multiplier = scheduler.resources[index_of(Resource::kMultiplier)];
      multiplier.set(now, std::max(multiplier.at(), now + multiplier_hold(timing)));
    }
    return static_cast<uint16_t>(number);
  }
  if (timing.resource == Resource::kMemory) {
    if (--scheduler.queue_places == 0) scheduler.resources[kind].take(now, kNever);
    return 0;
  }
  if (timing.resource != Resource::kNone) return take_one_of_several_pipes(number, timing, now);
  scheduler.next_issue = std::max(scheduler.next_issue, now + timing.hold);
  return 0;
}

[[gnu::noinline]] uint16_t WarpScheduler::take_one_of_several_pipes(unsigned number, const InstructionTiming& timing,
                                                                    Cycle now) {
  const Resource kind = pipe_kind(timing.resource);
  const PipeGroup& group = layout_[index_of(kind)];
  std::vector<Pipe>& pipes = pipes_[index_of(kind)];
  unsigned taken = 0;
  for_usable_pipes(group, number, count_, [&](unsigned pipe) {
    taken = pipe;
    return (timing.resource == Resource::kMultiplier ? pipes[pipe].multiplier_free_at : pipes[pipe].free_at) <= now;
  });
  hold_pipe(pipes[taken], timing, now);
  if (taken < count_ * group.own) {
    update_availability(number, kind, now);
  } else {
    for (unsigned other = 0; other < count_; ++other) update_availability(other, kind, now);
    first_ = (number + 1) % count_;
  }
  return static_cast<uint16_t>(taken);
}

inline void WarpScheduler::hold_pipe(Pipe& pipe, const InstructionTiming& timing, Cycle now) const {
  pipe.free_at = now + timing.hold;
  pipe.multiplier_free_at = std::max(pipe.multiplier_free_at, now + multiplier_hold(timing));
}

void WarpScheduler::update_availability(unsigned number, Resource kind, Cycle now) {
  Pipe soonest{kNever, kNever};
  for_usable_pipes(layout_[index_of(kind)], number, count_, [&](unsigned index) {
    const Pipe& pipe = pipes_[index_of(kind)][index];
    soonest = {std::min(soonest.free_at, pipe.free_at), std::min(soonest.multiplier_free_at, pipe.multiplier_free_at)};
    return false;
  });
  // While another pipe is free the resource stays available, also in this cycle.
  auto& resources = schedulers_[number].resources;
  if (soonest.free_at > now) resources[index_of(kind)].set(now, soonest.free_at);
  if (kind == Resource::kSp && soonest.multiplier_free_at > now) {
    resources[index_of(Resource::kMultiplier)].set(now, soonest.multiplier_free_at);
  }
}

std::span<const Issue> WarpScheduler::watch(Cycle now) {
  wake_warps(now);
  return {issues_.data(), next_issue_};
}

const char* WarpScheduler::follow(Issue& issue, Cycle now) {
  const WarpState& state = warps_[issue.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  if ((scheduler.ready & bit(state.index)) == 0) return "its operands are pending, or it has nothing on offer";
  if (issue.count > (state.pair ? 2 : 1)) return "it has fewer instructions on offer";
  note_stalls(issue, state, scheduler);

  for (unsigned i = 0; i < issue.count; ++i) {
    const InstructionTiming& timing = state.instruction[i];
    if (scoreboard_.readiness(issue.warp, timing).at > now) return "its second instruction's operands are pending";
    if (scheduler.resources[index_of(timing.resource)].at() > now) return "its pipe or queue is full";
    if (const Resource kind = pipe_kind(timing.resource); index_of(kind) < kPipeKinds) {
      if (issue.pipes[i] >= pipes_[index_of(kind)].size()) return "that pipe is of another kind";
      Pipe& pipe = pipes_[index_of(kind)][issue.pipes[i]];
      if ((timing.resource == kind ? pipe.free_at : pipe.multiplier_free_at) > now) return "that pipe is taken";
      hold_pipe(pipe, timing, now);
      for (unsigned number = 0; number < count_; ++number) update_availability(number, kind, now);
    } else {
      issue.pipes[i] = take_resource(scheduler, state.scheduler, timing, now);
    }
    scoreboard_.reserve(issue.warp, timing);
  }
  scheduler.ready &= ~bit(state.index);
  scheduler.wanting[index_of(state.resource)] &= ~bit(state.index);
  return nullptr;
}

}  // namespace heddle::model
