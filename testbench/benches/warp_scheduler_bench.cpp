// Plays the rest of an SM to the warp scheduler.
#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "testbench/benches/bench.h"
#include "testbench/units/twins.h"
#include "tlm/sm/issue/scheduler_unit.h"

namespace heddle::testbench {
namespace {

using model::InstructionTiming;
using model::Resource;

class SchedulerRig : public sc_core::sc_module {
 public:
  model::OutSocket<model::Admission> admissions{"admissions"};
  model::OutSocket<model::Offer> offers{"offers"};
  model::OutSocket<model::WriteBack> write_backs{"write_backs"};
  model::OutSocket<model::QueueCredit> credits{"credits"};
  model::OutSocket<model::Pause> pauses{"pauses"};
  model::InSocket<model::Issue> issues{"issues"};

  std::function<void(const model::Issue&)> on_issue;
  model::Cycle now = 1;

  SchedulerRig(const sc_core::sc_module_name& name, Trial& trial)
      : sc_core::sc_module(name),
        trial_(trial),
        unit_(make_warp_scheduler_twin("warp_scheduler", trial.site(), trial.kind)) {
    admissions.bind(unit_->admissions);
    offers.bind(unit_->offers);
    write_backs.bind(unit_->write_backs);
    credits.bind(unit_->credits);
    pauses.bind(unit_->pauses);
    unit_->issues.bind(issues);
    issues.deliver_to<&SchedulerRig::receive>(this);
  }

  void admit(unsigned warp) { admissions.send({now, warp, 512}); }
  void at(model::Cycle cycle, const std::function<void()>& action) {
    if (cycle <= now) return action();
    agenda_.emplace(cycle, action);
  }

  /// Skips idle cycles, as an SM does, so that a twin that is idle too soon shows.
  void run_until(model::Cycle end) {
    while (now < end) {
      trial_.domain.begin_cycle(now);
      while (!agenda_.empty() && agenda_.begin()->first <= now) agenda_.extract(agenda_.begin()).mapped()();
      const model::Cycle next_issue = unit_->tick(now);
      const model::Cycle next_edge = trial_.domain.end_cycle(now);
      now = std::min({next_issue, next_edge, agenda_.empty() ? end : agenda_.begin()->first, end});
    }
  }

  void reset() {
    unit_->reset();
    agenda_.clear();
  }

 private:
  void receive(model::Issue& issue) const { on_issue(issue); }

  Trial& trial_;
  std::unique_ptr<model::SchedulerUnit> unit_;
  std::multimap<model::Cycle, std::function<void()>> agenda_;
};

/// Runs straight-line code in one warp, and returns the cycles of its issues, counted from the first.
std::vector<model::Cycle> run_alone(SchedulerRig& rig, unsigned warp, std::span<InstructionTiming> code,
                                    unsigned latency) {
  std::vector<model::Cycle> cycles;
  const model::Cycle start = rig.now + 1;
  rig.on_issue = [&](const model::Issue& issue) {
    if (issue.count == 0) return;
    rig.write_backs.send({rig.now, rig.now + latency, &code[cycles.size()], warp});
    cycles.push_back(rig.now - start);
    rig.offers.send({rig.now, rig.now + 1, cycles.size() < code.size() ? &code[cycles.size()] : nullptr, warp});
  };
  for (InstructionTiming& timing : code) timing.list_entries();
  rig.admit(warp);
  rig.offers.send({rig.now, start, code.data(), warp});
  rig.run_until(start + 3 * model::Cycle{latency});
  Trial::check("the instructions that issued", cycles.size(), code.size());
  return cycles;
}

/// A reader of any register waits for exactly its write-back, and not for its neighbour's.
void scoreboard_entries(Trial& trial) {
  constexpr unsigned kLatency = 45;
  SchedulerRig rig("rig", trial);
  Trial::elaborate();
  for (uint16_t entry = 2; entry < 512; ++entry) {
    std::array<InstructionTiming, 3> code{};
    code[0].writes[entry % 2] = {entry, 1};
    code[1].reads[entry % 5] = {static_cast<uint16_t>(entry - 1), 1};
    code[2].reads[entry % 5] = {entry, 1};
    const auto cycles = run_alone(rig, entry % (trial.config.max_threads / 32), code, kLatency);
    Trial::check("the issue cycle of an independent instruction", cycles[1], trial.config.issue_interval);
    Trial::check("the issue cycle of a dependent instruction", cycles[2], kLatency);
  }
}

/// Independent results go one after another until the scoreboard is full, and the next when the first is written.
void full_scoreboard(Trial& trial) {
  constexpr unsigned kLatency = 600;
  SchedulerRig rig("rig", trial);
  Trial::elaborate();
  const unsigned entries = trial.config.pending_results;
  std::vector<InstructionTiming> code(entries + 1);
  for (unsigned pc = 0; pc <= entries; ++pc) code[pc].writes[0] = {static_cast<uint16_t>(1 + 2 * pc), 2};
  const auto cycles = run_alone(rig, 0, code, kLatency);
  Trial::check("the issue cycle of the last that fits", cycles[entries - 1],
               uint64_t{entries - 1} * trial.config.issue_interval);
  Trial::check("the issue cycle of one more", cycles[entries], kLatency);
}

/// With every warp wanting an SP pipe for a long time, each pipe is taken again exactly when its time is up.
void pipes_run_at_their_rate(Trial& trial) {
  SchedulerRig rig("rig", trial);
  Trial::elaborate();
  const Config& config = trial.config;
  for (const Resource resource : {Resource::kSp, Resource::kMultiplier}) {
    InstructionTiming timing;
    timing.resource = resource;
    timing.interval = 2100;
    const model::Cycle period =
        model::Cycle{timing.interval} * (resource == Resource::kSp ? 1 : config.multiply_passes);
    std::map<unsigned, model::Cycle> taken_at;
    unsigned repeats = 0;
    rig.on_issue = [&](const model::Issue& issue) {
      if (taken_at.contains(issue.pipes[0])) {
        Trial::check("the time between two uses of a pipe", rig.now - taken_at[issue.pipes[0]], period);
        ++repeats;
      }
      taken_at[issue.pipes[0]] = rig.now;
      rig.offers.send({rig.now, rig.now + 1, &timing, issue.warp});
    };
    for (unsigned warp = 0; warp < config.max_threads / 32; ++warp) {
      rig.admit(warp);
      rig.offers.send({rig.now, rig.now + 1, &timing, warp});
    }
    rig.run_until(rig.now + period + timing.interval / 2 + 1);
    Trial::check("whether a pipe was used again", repeats != 0, 1);
    rig.reset();
  }
}

/// Warps that come and go, running random instructions whose results and queue places return after random delays.
class RandomWarps {
 public:
  RandomWarps(Trial& trial, SchedulerRig& rig)
      : config_(trial.config), random_(trial.random), rig_(rig), next_(config_.max_threads / 32) {
    const model::PipeLayout layout = model::lay_out_pipes(config_);
    for (unsigned resource = 0; resource < model::kResources; ++resource) {
      if (resource >= model::kPipeKinds || layout[resource].pipes != 0) resources_.push_back(Resource(resource));
    }
    patience_ = random_.one_of({1U, 4U, 40U});
    favourite_ = resources_[random_.below(static_cast<unsigned>(resources_.size()))];
    first_entry_ = random_.one_of({1U, 24U, random_.between(1, 480), 512U - kSpan});
    for (InstructionTiming& timing : code_) timing = random_instruction();

    rig.on_issue = [this](const model::Issue& issue) { issued(issue); };
    const unsigned share = random_.one_of({15U, 60U, 100U});
    for (unsigned warp = 0; warp < next_.size(); ++warp) {
      if (random_.percent(share)) idle_.push_back(warp);
    }
    admit_some();
  }

 private:
  static constexpr unsigned kSpan = 32;

  model::EntryRun random_run(unsigned percent) {
    if (!random_.percent(percent)) return {};
    const unsigned count = random_.percent(80) ? 1 : random_.one_of({2U, 4U, 8U, 15U});
    return {static_cast<uint16_t>(first_entry_ + random_.below(kSpan - count + 1)), static_cast<uint16_t>(count)};
  }

  InstructionTiming random_instruction() {
    InstructionTiming timing;
    timing.resource =
        random_.percent(40) ? favourite_ : resources_[random_.below(static_cast<unsigned>(resources_.size()))];
    timing.interval = static_cast<uint16_t>(random_.one_of({1U, 1U, 2U, random_.between(1, 2 * patience_)}));
    if (timing.resource == Resource::kNone)
      timing.interval = static_cast<uint16_t>(random_.one_of({1U, random_.between(1, 8)}));
    timing.writes = {random_run(80), random_run(15)};
    for (model::EntryRun& run : timing.reads) run = random_run(35);
    timing.list_entries();
    return timing;
  }

  static bool may_pair(const InstructionTiming& first, const InstructionTiming& second) {
    const auto written = [&](model::EntryRun run) {
      return std::ranges::any_of(first.writes, [&](model::EntryRun other) {
        return std::max(run.first, other.first) < std::min(run.first + run.count, other.first + other.count);
      });
    };
    return first.results < 2 && second.results < 2 &&
           (first.resource != Resource::kMemory || second.resource != Resource::kMemory) &&
           std::ranges::none_of(second.reads, written) && std::ranges::none_of(second.writes, written);
  }

  /// In the order of their slots, as an SM admits a block's.
  void admit_some() {
    std::ranges::sort(idle_);
    const InstructionTiming* const first = any_instruction();
    std::erase_if(idle_, [&](unsigned warp) {
      if (!random_.percent(40)) return false;
      rig_.admit(warp);
      rig_.offers.send({rig_.now, soon(), next_[warp] = first, warp});
      return true;
    });
    rig_.at(rig_.now + random_.between(1, 60), [this] { admit_some(); });
  }

  const InstructionTiming* any_instruction() { return &code_[random_.below(static_cast<unsigned>(code_.size()) - 1)]; }
  model::Cycle soon() { return rig_.now + (random_.percent(70) ? 1 : random_.between(1, 2 * patience_)); }

  /// Now and then an offer waits, as for a dependence counter, and is made again.
  void offer(unsigned warp) {
    const InstructionTiming* const next = next_[warp] = random_.percent(5) ? nullptr : any_instruction();
    const bool pair = next != nullptr && config_.issue_width > 1 && may_pair(next[0], next[1]);
    const auto stand = [=, this] { rig_.offers.send({rig_.now, soon(), next, warp, pair}); };
    if (random_.percent(90)) return stand();
    rig_.offers.send({rig_.now, model::kNever, next, warp, pair});
    rig_.at(rig_.now + random_.below(patience_ + 1), stand);
  }

  void issued(const model::Issue& issue) {
    const unsigned warp = issue.warp;
    if (issue.count == 0) return idle_.push_back(warp);
    for (const InstructionTiming* timing = next_[warp]; timing < next_[warp] + issue.count; ++timing) {
      const unsigned latency = random_.between(1, 3 * patience_);
      const model::Cycle at = rig_.now + latency;
      rig_.at(rig_.now + random_.below(latency), [=, this] { rig_.write_backs.send({rig_.now, at, timing, warp}); });
      if (timing->resource != Resource::kMemory) continue;
      rig_.at(rig_.now + random_.between(1, 4 * patience_ * config_.lsu_queue), [=, this] {
        rig_.credits.send({rig_.now, warp});
      });
    }
    if (random_.percent(10)) {
      const unsigned cycles = random_.percent(98) ? random_.between(2, 2 + 2 * patience_) : model::Pause::kLongest;
      rig_.pauses.send({rig_.now, rig_.now + cycles, warp % config_.schedulers});
    }
    offer(warp);
  }

  const Config& config_;
  Random& random_;
  SchedulerRig& rig_;
  std::vector<Resource> resources_;
  std::array<InstructionTiming, 64> code_{};
  std::vector<const InstructionTiming*> next_;
  std::vector<unsigned> idle_;
  Resource favourite_ = Resource::kNone;
  unsigned patience_ = 1;
  unsigned first_entry_ = 1;
};

void random_warps(Trial& trial) {
  SchedulerRig rig("rig", trial);
  Trial::elaborate();
  for (unsigned round = 0; round < 30 * trial.effort; ++round) {
    RandomWarps warps(trial, rig);
    rig.run_until(rig.now + 1500);
    rig.reset();
  }
}

}  // namespace

Bench warp_scheduler_bench() {
  // Few warps keep the builds short. Between them: each policy, own and shared pipes, and unequal schedulers.
  return {
      .setups = {{"gtx460",
                  {"sm.max_threads=352", "sm.scheduler_policy=greedy_then_oldest", "sm.lsu.queue=2",
                   "sm.pending_results=3"}},
                 {"g80", {"sm.max_threads=512", "sm.scheduler_policy=two_level", "sm.two_level_group=3"}},
                 {"gtx660ti", {"sm.max_threads=320", "sm.scheduler_policy=greedy_then_youngest"}},
                 {"gt200", {"sm.max_threads=128", "sm.scheduler_policy=loose_round_robin"}},
                 {"h100", {"sm.max_threads=384", "sm.pending_results=9", "sm.scheduler_policy=oldest_block_first"}}},
      .scenarios = {{"scoreboard_entries", scoreboard_entries},
                    {"full_scoreboard", full_scoreboard},
                    {"pipes_run_at_their_rate", pipes_run_at_their_rate},
                    {"random_warps", random_warps}}};
}

}  // namespace heddle::testbench
