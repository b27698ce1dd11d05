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
    : count_(config.schedulers),
      issue_interval_(config.issue_interval),
      multiply_passes_(config.multiply_passes),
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
  for (unsigned kind = 0; kind < kPipeKinds; ++kind) pipes_[kind].resize(layout_[kind].pipes);
}

void WarpScheduler::admit(const Admission& admission) {
  const WarpState& state = warps_[admission.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  if (std::exchange(scheduler.admitted_at, admission.now) != admission.now) scheduler.youngest_block = 0;
  scheduler.youngest_block |= bit(state.index);

  IssueHistory& history = scheduler.history;
  for (unsigned index = 0; index <= warps_.back().index; ++index) {
    history.older[index] &= ~bit(state.index);
    history.older_blocks[index] &= ~bit(state.index);
  }
  history.older[state.index] = ~bit(state.index);
  history.older_blocks[state.index] = ~scheduler.youngest_block;
  scoreboard_.clear(admission.warp, admission.scoreboard_entries);
}

void WarpScheduler::offer(const Offer& offer) {
  WarpState& state = warps_[offer.warp];
  state.instruction = offer.instruction;
  state.ready_at = offer.earliest;
  state.pair = offer.pair;
  check_operands(offer.warp, offer.now);
}

void WarpScheduler::write_back(const WriteBack& result) {
  scoreboard_.release(result.warp, *result.instruction, result.now, result.at);
  if (warps_[result.warp].unannounced) check_operands(result.warp, result.now);
}

void WarpScheduler::credit(const QueueCredit& credit) {
  Scheduler& scheduler = schedulers_[warps_[credit.warp].scheduler];
  if (scheduler.queue_places++ > 0) return;
  scheduler.resources[index_of(Resource::kMemory)].set(credit.now, credit.now + 1);
  if (scheduler.ready != 0) wake_at(scheduler, credit.now + 1);
}

std::span<const Issue> WarpScheduler::tick(Cycle now) {
  issued_ = 0;
  Cycle next = kNever;
  unsigned number = first_;
  for (unsigned turn = 0; turn < count_; ++turn) {
    Scheduler& scheduler = schedulers_[number];
    if (scheduler.next_cycle <= now) {
      const unsigned slot = now % kWheelCycles;
      if ((scheduler.wheel_filled >> slot & 1U) != 0) wake_warps(number, now);
      scheduler.next_cycle = scheduler.ready != 0 ? choose(number, now) : kNever;
      if (scheduler.wheel_filled != 0) {
        const Cycle reminder = now + lowest(std::rotr(scheduler.wheel_filled, static_cast<int>(slot)));
        scheduler.next_cycle = std::min(scheduler.next_cycle, reminder);
      }
    }
    next = std::min(next, scheduler.next_cycle);
    if (++number == count_) number = 0;
  }
  next_cycle_ = next;
  return {issues_.data(), issued_};
}

inline void WarpScheduler::check_operands(unsigned warp, Cycle now) {
  WarpState& state = warps_[warp];
  const Scoreboard::Readiness operands = state.instruction != nullptr
                                             ? scoreboard_.readiness(warp, *state.instruction)
                                             : Scoreboard::Readiness{scoreboard_.drained_at(warp), Stall::kDrain};
  state.unannounced = operands.at == kNever;
  if (state.unannounced) return;
  state.ready_at = std::max(state.ready_at, operands.at);
  state.operand_stall = operands.cause;
  remind(state, now);
}

inline void WarpScheduler::remind(const WarpState& state, Cycle now) {
  Scheduler& scheduler = schedulers_[state.scheduler];
  const Cycle cycle = std::min(state.ready_at, now + kWheelCycles - 1);
  scheduler.wheel[cycle % kWheelCycles] |= bit(state.index);
  scheduler.wheel_filled |= 1U << cycle % kWheelCycles;
  wake_at(scheduler, cycle);
}

inline void WarpScheduler::wake_at(Scheduler& scheduler, Cycle cycle) {
  scheduler.next_cycle = std::min(scheduler.next_cycle, cycle);
  next_cycle_ = std::min(next_cycle_, cycle);
}

inline void WarpScheduler::wake_warps(unsigned number, Cycle now) {
  Scheduler& scheduler = schedulers_[number];
  scheduler.wheel_filled &= ~(1U << now % kWheelCycles);
  for (const unsigned index : Members(std::exchange(scheduler.wheel[now % kWheelCycles], 0))) {
    const auto warp = static_cast<uint16_t>(index * count_ + number);
    WarpState& state = warps_[warp];
    if (state.ready_at > now) [[unlikely]] {
      remind(state, now);
    } else if (state.instruction == nullptr) [[unlikely]] {
      issues_[issued_++] = {.warp = warp, .operand_stall = Stall::kDrain, .ready_at = now};
    } else {
      state.resource = state.instruction->resource;
      state.blocked_before_ready = scheduler.resources[index_of(state.resource)].blocked_before(now);
      scheduler.wanting[index_of(state.resource)] |= bit(index);
      scheduler.ready |= bit(index);
    }
  }
}

inline Cycle WarpScheduler::choose(unsigned number, Cycle now) {
  Scheduler& scheduler = schedulers_[number];
  if (scheduler.next_issue > now) return scheduler.next_issue;
  Cycle retry = kNever;
  WarpMask candidates = scheduler.ready;
  do {
    const unsigned index =
        std::has_single_bit(candidates) ? lowest(candidates) : scheduler.policy->pick(candidates, scheduler.history);
    const unsigned resource = index_of(warps_[index * count_ + number].resource);
    const Cycle free_at = scheduler.resources[resource].at();
    if (free_at <= now) {
      issue(number, index, now);
      return scheduler.ready != 0 ? scheduler.next_issue : kNever;
    }
    retry = std::min(retry, free_at);
    candidates &= ~scheduler.wanting[resource];
  } while (candidates != 0);
  return retry;
}

inline void WarpScheduler::issue(unsigned number, unsigned index, Cycle now) {
  Scheduler& scheduler = schedulers_[number];
  const auto warp = static_cast<uint16_t>(index * count_ + number);
  const WarpState& state = warps_[warp];
  const unsigned resource = index_of(state.resource);

  Issue& issued = issues_[issued_++];
  issued.warp = warp;
  issued.count = 1;
  note_stalls(issued, now);
  issued.pipes = {take_resource(number, *state.instruction, now), 0};
  scoreboard_.reserve(warp, *state.instruction);

  if (state.pair) {
    const InstructionTiming& second = state.instruction[1];
    if (scheduler.resources[index_of(second.resource)].at() <= now && scoreboard_.readiness(warp, second).at <= now) {
      issued.count = 2;
      issued.pipes[1] = take_resource(number, second, now);
      scoreboard_.reserve(warp, second);
    }
  }

  scheduler.ready &= ~bit(index);
  scheduler.wanting[resource] &= ~bit(index);
  scheduler.next_issue =
      now + std::max<unsigned>(issue_interval_, state.resource == Resource::kNone ? state.instruction->hold : 0);
  scheduler.history.last = index;
  scheduler.policy->issued(index);
}

inline void WarpScheduler::note_stalls(Issue& issue, Cycle now) const {
  const WarpState& state = warps_[issue.warp];
  const Availability& resource = schedulers_[state.scheduler].resources[index_of(state.resource)];
  issue.operand_stall = state.operand_stall;
  issue.ready_at = state.ready_at;
  issue.throttled = std::min(resource.blocked_before(now) - state.blocked_before_ready, now - state.ready_at);
}

inline uint16_t WarpScheduler::take_resource(unsigned number, const InstructionTiming& timing, Cycle now) {
  Scheduler& scheduler = schedulers_[number];
  const unsigned kind = index_of(pipe_kind(timing.resource));
  if (kind >= kPipeKinds) {
    if (timing.resource == Resource::kMemory && --scheduler.queue_places == 0) {
      scheduler.resources[kind].set(now, kNever);
    }
    return 0;
  }
  if (layout_[kind].pipes != count_ || layout_[kind].own != 1) return take_one_of_several_pipes(number, timing, now);

  Pipe& pipe = pipes_[kind][number];
  hold_pipe(pipe, timing, now);
  scheduler.resources[kind].set(now, pipe.free_at);
  if (kind == index_of(Resource::kSp)) {
    scheduler.resources[index_of(Resource::kMultiplier)].set(now, pipe.multiplier_free_at);
  }
  return static_cast<uint16_t>(number);
}

uint16_t WarpScheduler::take_one_of_several_pipes(unsigned number, const InstructionTiming& timing, Cycle now) {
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
  const unsigned passes = timing.resource == Resource::kMultiplier ? multiply_passes_ : 1;
  pipe.free_at = now + timing.hold;
  pipe.multiplier_free_at = std::max(pipe.multiplier_free_at, now + Cycle{timing.hold} * passes);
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

std::span<const Issue> WarpScheduler::watch(unsigned number, Cycle now) {
  issued_ = 0;
  next_cycle_ = kNever;
  const unsigned slot = now % kWheelCycles;
  if ((schedulers_[number].wheel_filled >> slot & 1U) != 0) wake_warps(number, now);
  for (const Scheduler& scheduler : schedulers_) {
    const uint32_t filled = scheduler.wheel_filled;
    if (filled != 0) next_cycle_ = std::min(next_cycle_, now + lowest(std::rotr(filled, static_cast<int>(slot))));
  }
  return {issues_.data(), issued_};
}

const char* WarpScheduler::follow(Issue& issue, Cycle now) {
  const WarpState& state = warps_[issue.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  if ((scheduler.ready & bit(state.index)) == 0) return "its operands are pending, or it has nothing on offer";
  if (issue.count > (state.pair ? 2 : 1)) return "it has fewer instructions on offer";
  note_stalls(issue, now);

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
      issue.pipes[i] = take_resource(state.scheduler, timing, now);
    }
    scoreboard_.reserve(issue.warp, timing);
  }
  scheduler.ready &= ~bit(state.index);
  scheduler.wanting[index_of(state.resource)] &= ~bit(state.index);
  return nullptr;
}

}  // namespace heddle::model
