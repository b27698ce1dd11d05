#include "tlm/sm/issue/warp_scheduler.h"

#include <fmt/core.h>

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
  if (const std::optional<unsigned> shared = group.shared_pipe(scheduler, schedulers)) visit(*shared);
}

}  // namespace

WarpScheduler::WarpScheduler(const Site& site)
    : due_warps_(size_t{kWheelCycles} * divide_up(site.config.max_threads / 32, 64)),
      most_results_(site.config.pending_results),
      slots_(site.config.max_threads / 32),
      count_(site.config.schedulers),
      issue_interval_(site.config.issue_interval),
      multiply_passes_(site.config.multiply_passes),
      wide_interval_(wide_multiply_interval(site.config)),
      wide_issue_cycles_(site.config.wide_issue_cycles),
      warps_(slots_),
      scoreboard_(slots_),
      offered_for_(slots_),
      layout_(lay_out_pipes(site.config)) {
  schedulers_.reserve(count_);
  while (schedulers_.size() < count_)
    schedulers_.push_back({.policy = make_issue_policy(site), .places = site.config.lsu_queue});
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    warps_[warp].owner = &schedulers_[warp % count_];
    warps_[warp].itself = bit(warp / count_);
    warps_[warp].warp = static_cast<uint16_t>(warp);
    warps_[warp].scheduler = static_cast<uint8_t>(warp % count_);
    warps_[warp].index = static_cast<uint8_t>(warp / count_);
    schedulers_[warp % count_].state.last = warp / count_;
  }
  for (unsigned kind = 0; kind < kPipeKinds; ++kind) {
    pipes_[kind].resize(layout_[kind].pipes);
    if (layout_[kind].pipes == count_ && layout_[kind].own == 1) private_kinds_ |= 1U << kind;
  }
}

void WarpScheduler::admit(const Admission& admission) {
  WarpState& state = warps_[admission.warp];
  state.results = 0;
  Scheduler& scheduler = schedulers_[state.scheduler];
  if (std::exchange(scheduler.admitted_at, admission.now) != admission.now) scheduler.youngest_block = 0;
  scheduler.youngest_block |= bit(state.index);

  IssueState& history = scheduler.state;
  history.arrived_at[state.index] = active_at_ = admission.now;
  for (unsigned index = 0; index <= warps_.back().index; ++index) {
    history.older[index] &= ~bit(state.index);
    history.block[index] &= ~bit(state.index);
  }
  history.older[state.index] = ~bit(state.index);
  for (const unsigned index : Members(scheduler.youngest_block)) history.block[index] = scheduler.youngest_block;
  scoreboard_.clear(admission.warp, admission.scoreboard_entries);
  scheduler.policy.ask("arrived()", [&](IssuePolicy& policy) { policy.arrived(state.index); });
}

[[gnu::noinline]] void WarpScheduler::write_back_awaited(const WriteBack& result) {
  scoreboard_.release(result.warp, *result.instruction, result.now, result.at);
  check_operands(warps_[result.warp], result.now);
}

[[gnu::noinline]] void WarpScheduler::check_many_operands(WarpState& state, Cycle now) {
  if (state.next == nullptr) return await(state, {scoreboard_.drained_at(state.warp), Stall::kDrain}, now);
  if (std::exchange(state.awaits, Awaits::kNothing) == Awaits::kRoom) {
    if (state.ready_at <= now) return;
    post_reminder({});
    for (uint64_t& due : std::span(due_warps_).subspan(size_t{state.warp} / 64 * kWheelCycles, kWheelCycles))
      due &= ~bit(state.warp % 64);
    state.ready_at = offered_for_[state.warp];
  }
  const Scoreboard::Readiness operands = scoreboard_.readiness(state.warp, *state.next);
  if (operands.at == kNever || state.results + 2U <= most_results_) return await(state, operands, now);
  check_room(state, operands, now);
}

void WarpScheduler::check_room(WarpState& state, Scoreboard::Readiness operands, Cycle now) {
  const Scoreboard::Pending pending = scoreboard_.pending(state.warp, now);
  state.results = static_cast<uint8_t>(pending.runs);
  const unsigned wanted = pending.runs + state.next->results;
  if (wanted <= most_results_) return await(state, operands, now);
  const Scoreboard::Readiness room = pending.soonest.at(wanted - most_results_ - 1);
  offered_for_[state.warp] = state.ready_at;
  await(state, room.at > operands.at ? room : operands, now);
  if (room.at != kNever) state.awaits = Awaits::kRoom;
}

bool WarpScheduler::is_idle(Cycle now) const {
  return std::ranges::all_of(schedulers_,
                             [&](const Scheduler& each) { return each.ready == 0 && each.next_issue <= now; });
}

[[gnu::noinline]] Issue WarpScheduler::retire(const WarpState& state, Cycle now) {
  schedulers_[state.scheduler].policy.ask("left()", [&](IssuePolicy& policy) { policy.left(state.index); });
  return {.now = now, .warp = state.warp, .operand_stall = Stall::kDrain, .ready_at = now};
}

[[gnu::noinline]] void WarpScheduler::tell_of_load(const L1Event& event) {
  hears_loads_ = false;
  const WarpState& state = warps_[event.warp];
  for (const Scheduler& scheduler : schedulers_) {
    const auto own = &scheduler == &schedulers_[state.scheduler] ? std::optional<unsigned>(state.index) : std::nullopt;
    scheduler.policy.ask("loaded()", [&](IssuePolicy& policy) {
      policy.loaded(event, own);
      hears_loads_ |= policy.hears_loads_;
    });
  }
}

[[gnu::noinline]] void WarpScheduler::decline(unsigned number, unsigned choice, WarpMask candidates, Cycle now) {
  constexpr Cycle kPatience = 100'000;
  const Named<IssuePolicy>& policy = schedulers_[number].policy;
  if (choice != IssuePolicy::kNoWarp)
    policy.blame(fmt::format("it chose warp {}, which is not among the candidates {:#x}", choice, candidates));
  // It may be waiting for any warp that sleeps or loads, however long that takes.
  if (std::ranges::any_of(schedulers_, [](const Scheduler& each) { return each.state.running != each.ready; }))
    active_at_ = now;
  if (now - active_at_ > kPatience) {
    policy.blame(fmt::format("it starves every warp: for {} cycles its SM has issued nothing and waited for nothing",
                             kPatience));
  }
  look_again(number, now + 1, now);
}

[[gnu::noinline]] std::optional<uint16_t> WarpScheduler::issue_second(WarpState& state, unsigned first_pipe,
                                                                      Cycle now) {
  Scheduler& scheduler = schedulers_[state.scheduler];
  const InstructionTiming& second = state.next[1];
  state.awaits = Awaits::kNothing;  // With a lower count of results, nothing else would end a wait for room.
  if (scheduler.resources[index_of(second.resource)].at() > now || scoreboard_.readiness(state.warp, second).at > now)
    return std::nullopt;
  if (state.results + second.results > most_results_)
    state.results = static_cast<uint8_t>(scoreboard_.pending(state.warp, now).runs);
  if (state.results + second.results > most_results_) return std::nullopt;

  const auto is_shared = [&](Resource resource, unsigned pipe) {
    const unsigned kind = index_of(pipe_kind(resource));
    return kind < kPipeKinds && pipe >= count_ * layout_[kind].own;
  };
  if (is_shared(state.next->resource, first_pipe) &&
      is_shared(second.resource, first_free_pipe(state.scheduler, second.resource, now)))
    return std::nullopt;
  reserve(state, second);
  return take_resource(scheduler, state.scheduler, second, now);
}

[[gnu::noinline]] bool WarpScheduler::is_beaten(unsigned number, Resource resource, Cycle now) const {
  const unsigned kind = index_of(pipe_kind(resource));
  const std::optional<unsigned> shared = kind < kPipeKinds ? layout_[kind].shared_pipe(number, count_) : std::nullopt;
  if (!shared) return false;
  const Pipe& pipe = pipes_[kind][*shared];
  return pipe.taken_in == now && (resource != Resource::kMultiplier || pipe.could_multiply);
}

unsigned WarpScheduler::first_free_pipe(unsigned number, Resource resource, Cycle now) const {
  const unsigned kind = index_of(pipe_kind(resource));
  if (kind >= kPipeKinds) return 0;
  unsigned found = 0;
  for_usable_pipes(layout_[kind], number, count_, [&](unsigned pipe) {
    found = pipe;
    return (resource == Resource::kMultiplier ? pipes_[kind][pipe].multiplier_free_at : pipes_[kind][pipe].free_at) <=
           now;
  });
  return found;
}

[[gnu::noinline]] uint16_t WarpScheduler::take_one_of_several_pipes(unsigned number, const InstructionTiming& timing,
                                                                    Cycle now) {
  const Resource kind = pipe_kind(timing.resource);
  const unsigned taken = first_free_pipe(number, timing.resource, now);
  Pipe& pipe = pipes_[index_of(kind)][taken];
  pipe.could_multiply = pipe.multiplier_free_at <= now;
  occupy_pipe(pipe, timing, now);
  if (taken < count_ * layout_[index_of(kind)].own) {
    update_availability(number, kind, now);
  } else {
    for (unsigned other = 0; other < count_; ++other) update_availability(other, kind, now);
    pipe.taken_in = shared_in_ = now;
    first_ = (number + 1) % count_;
  }
  return static_cast<uint16_t>(taken);
}

inline void WarpScheduler::occupy_pipe(Pipe& pipe, const InstructionTiming& timing, Cycle now) const {
  pipe.free_at = now + timing.interval;
  pipe.multiplier_free_at = std::max(pipe.multiplier_free_at, now + multiplier_interval(timing));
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

const char* WarpScheduler::follow(Issue& issue, Cycle now) {
  WarpState& state = warps_[issue.warp];
  Scheduler& scheduler = schedulers_[state.scheduler];
  if ((scheduler.ready & bit(state.index)) == 0) return "its operands are pending, or it has nothing on offer";
  if (issue.count > (state.pair ? 2 : 1)) return "it has fewer instructions on offer";
  if (scheduler.collectors.at() > now) return "its scheduler is paused";
  note_stalls(issue, state);

  for (unsigned i = 0; i < issue.count; ++i) {
    const InstructionTiming& timing = state.next[i];
    if (scoreboard_.readiness(issue.warp, timing).at > now) return "its second instruction's operands are pending";
    if (scheduler.resources[index_of(timing.resource)].at() > now) return "its pipe or queue is full";
    if (const Resource kind = pipe_kind(timing.resource); index_of(kind) < kPipeKinds) {
      if (issue.pipes[i] >= pipes_[index_of(kind)].size()) return "that pipe is of another kind";
      Pipe& pipe = pipes_[index_of(kind)][issue.pipes[i]];
      if ((timing.resource == kind ? pipe.free_at : pipe.multiplier_free_at) > now) return "that pipe is taken";
      occupy_pipe(pipe, timing, now);
      for (unsigned number = 0; number < count_; ++number) update_availability(number, kind, now);
    } else {
      issue.pipes[i] = take_resource(scheduler, state.scheduler, timing, now);
    }
    reserve(state, timing);
  }
  scheduler.ready &= ~bit(state.index);
  state.resource->wanting &= ~bit(state.index);
  return nullptr;
}

}  // namespace heddle::model
