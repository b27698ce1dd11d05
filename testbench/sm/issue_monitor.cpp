#include "testbench/sm/issue_monitor.h"

#include <algorithm>

namespace heddle::testbench::sm {
namespace {

using model::Stall;

/// Why a warp has nothing on offer after `last`.
Stall reason_after(const model::InstructionTiming* last, uint32_t next_pc) {
  if (last == nullptr) return Stall::kNoInstruction;
  if (last->instruction->opcode == isa::Opcode::kBarrier) return Stall::kBarrier;
  if (last->instruction->has(isa::kAcquire)) return Stall::kLongScoreboard;
  if (last->instruction->opcode == isa::Opcode::kFence) return Stall::kMembar;
  return last->route == model::Route::kBranch || next_pc != last->pc + 1 ? Stall::kBranchResolving
                                                                         : Stall::kNoInstruction;
}

Cycle count_since(const std::deque<Cycle>& cycles, Cycle first) {
  return static_cast<Cycle>(cycles.end() - std::ranges::lower_bound(cycles, first));
}

}  // namespace

void IssueMonitor::reset() {
  pairs_ = waiting_ = 0;
  std::ranges::fill(warps_, Warp{});
  std::ranges::fill(schedulers_, Scheduler{});
}

void IssueMonitor::start_block(unsigned slot) {
  for (unsigned index = 0; index < sm_.layout.warps; ++index)
    warps_[slot * sm_.layout.warps + index] = {.counted_to = sm_.now,
                                               .results = std::vector<Result>(sm_.run->timing.scoreboard_entries)};
}

void IssueMonitor::step() {
  const uint64_t waiting = trace_.waiting.get();
  for (const unsigned warp : model::Members(std::exchange(waiting_, waiting) & ~waiting))
    warps_[warp].offered_at = sm_.now;
  // The second of a pair has its entries only in the next cycle.
  for (const unsigned scheduler : model::Members(std::exchange(pairs_, trace_.issued_pair.get())))
    count_issue(trace_.issued(scheduler), trace_.issued_entries.get(scheduler), true);
  for (const unsigned scheduler : trace_.issuers())
    count_issue(trace_.issued(scheduler), trace_.issued_entries.get(scheduler), false);
  if (trace_.released.any()) {
    for (unsigned warp = 0; warp < warps_.size(); ++warp) note_release(warp, trace_.released.get(warp));
  }
  for (const unsigned warp : model::Members(trace_.retired.get())) retire(warp);
  if (sm_.run != nullptr) note_schedulers();
}

void IssueMonitor::note_schedulers() {
  constexpr Cycle kForgetEvery = 1024;
  model::Counters& counters = sm_.share().counters;
  for (unsigned number = 0; number < schedulers_.size(); ++number) {
    counters.register_reads += trace_.register_reads.get(number);
    counters.register_conflict_cycles += trace_.register_conflicts.get(number);
    Scheduler& scheduler = schedulers_[number];
    if ((trace_.issued_valid.get() & model::bit(number)) != 0) {
      for (unsigned cycle = 0; cycle < sm_.config.issue_interval; ++cycle) scheduler.issuing.push_back(sm_.now + cycle);
    }
    const bool goes_on_issuing = !scheduler.issuing.empty() && scheduler.issuing.back() > sm_.now;
    if ((trace_.paused.get() & model::bit(number)) != 0 && !goes_on_issuing) scheduler.paused.push_back(sm_.now + 1);
  }
  if (sm_.now % kForgetEvery != 0) return;
  const Cycle oldest = std::ranges::min_element(warps_, {}, &Warp::counted_to)->counted_to;
  for (Scheduler& scheduler : schedulers_) {
    for (std::deque<Cycle>* cycles : {&scheduler.issuing, &scheduler.paused})
      cycles->erase(cycles->begin(), std::ranges::lower_bound(*cycles, oldest));
  }
}

void IssueMonitor::count_stalls(Warp& warp, const Issued& issued) {
  const model::InstructionTiming& instruction = *issued.instruction;
  model::Activity& activity = sm_.share().activity[instruction.pc];
  const auto charge = [&](Stall reason, Cycle until) {
    const Cycle end = std::clamp(until, warp.counted_to, sm_.now);
    activity.stalled(reason) += end - std::exchange(warp.counted_to, end);
  };
  Result latest;
  const auto await = [&](model::EntryRun run) {
    for (const Result& result : std::span(warp.results).subspan(run.first, run.count))
      latest = result.at > latest.at ? result : latest;
  };
  std::ranges::for_each(instruction.reads, await);
  std::ranges::for_each(instruction.writes, await);
  charge(Stall::kWait, warp.counted_to + sm_.config.issue_interval - 1);
  charge(reason_after(warp.last.instruction, instruction.pc), warp.offered_at + 1);
  charge(latest.cause, latest.at);
  const Scheduler& scheduler = schedulers_[issued.warp % schedulers_.size()];
  const Cycle ready_at = warp.counted_to;
  charge(Stall::kNotSelected, warp.counted_to + count_since(scheduler.issuing, ready_at));
  charge(Stall::kDispatch, warp.counted_to + count_since(scheduler.paused, ready_at));
  charge(instruction.resource == model::Resource::kNone ? Stall::kNotSelected : instruction.throttle_stall, sm_.now);
  warp.counted_to = sm_.now + 1;
}

void IssueMonitor::count_issue(const Issued& issued, uint64_t entries, bool is_second) {
  const model::InstructionTiming& instruction = *issued.instruction;
  isa::Warp& state = sm_.warp(issued.warp);
  Warp& warp = warps_[issued.warp];
  model::KernelRun::Share& share = sm_.share();
  if (is_second) {
    ++share.counters.dual_issues;
  } else {
    count_stalls(warp, issued);
  }
  ++sm_.twin.statistics().transactions;
  ++share.activity[instruction.pc].warp_instructions;
  share.activity[instruction.pc].thread_instructions += model::count_bits(issued.lanes);
  share.counters.fence_requests +=
      instruction.instruction->opcode == isa::Opcode::kFence && !instruction.instruction->has(isa::kAcquire) ? 1 : 0;
  if (const Issued& last = warp.last; last.instruction != nullptr &&
                                      model::is_branch(last.instruction->instruction->opcode) &&
                                      issued.lanes != last.lanes && (issued.lanes & ~last.lanes) == 0)
    ++share.activity[last.instruction->pc].divergent_branches;
  for (const unsigned entry : model::Members(entries)) warp.entries[entry] = {&instruction, sm_.now};
  warp.last = issued;
  state.path() = {instruction.pc, issued.lanes};  // For the message of a hang.

  const uint64_t block = sm_.slots[issued.warp / sm_.layout.warps].index;
  sm_.run->sample_issue(sm_.site.number, sm_.now);
  if (sm_.run->traces(sm_.site.number))
    sm_.run->trace_issue(sm_.now, issued.warp, block, state.index(), instruction, 0);
  if (sm_.site.instruments->watching()) {
    sm_.site.instruments->show({sm_.now, sm_.site.number, issued.warp, block, instruction.pc, issued.lanes,
                                *instruction.instruction, sm_.run->launch.record});
  }
}

void IssueMonitor::note_release(unsigned number, uint64_t entries) {
  constexpr Cycle kUntilIssued = 2;  // As the trace shows that.
  Warp& warp = warps_[number];
  for (const unsigned entry : model::Members(entries)) {
    const Pending pending = std::exchange(warp.entries[entry], {});
    if (pending.instruction == nullptr) sm_.twin.violation(sm_.now, "an entry was freed that no instruction held");
    for (const model::EntryRun run : pending.instruction->writes)
      std::fill_n(warp.results.begin() + run.first, run.count,
                  Result{sm_.now + kUntilIssued, pending.instruction->result_stall});
    if (sm_.run->traces(sm_.site.number))
      sm_.run->trace_end(pending.issued, number, pending.instruction->pc, sm_.now + kUntilIssued);
  }
}

void IssueMonitor::retire(unsigned number) {
  isa::Warp& state = sm_.warp(number);
  Warp& warp = warps_[number];
  if (warp.last.instruction == nullptr) sm_.twin.violation(sm_.now, "a warp retired without an instruction");
  sm_.share().activity[warp.last.instruction->pc].stalled(Stall::kDrain) +=
      sm_.now - std::exchange(warp.counted_to, kNever);
  sm_.run->count_resident_warp(sm_.site.number, sm_.slots[number / sm_.layout.warps].start, sm_.now);
  state.paths().exit(state.path(), isa::kAllLanes);
  state.settle();
}

}  // namespace heddle::testbench::sm
