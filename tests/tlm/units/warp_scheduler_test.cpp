#include "tlm/sm/issue/warp_scheduler.h"

#include <gmock/gmock.h>

#include <deque>
#include <string>

#include "configs/load.h"

namespace heddle::model {
namespace {

using testing::ElementsAre;

/// Gives warps endless copies of an instruction, and notes who issues when as `cycle:warp`, with `+` for a pair.
class SchedulerBench {
 public:
  SchedulerBench(const std::string& preset, const std::vector<std::string>& settings)
      : config_(load_config(preset, settings)), scheduler_(Site{config_}) {}

  /// Returns the first of two equal ones. Entry 0 stands for no register.
  const InstructionTiming* instruction(Resource resource, uint16_t interval, uint16_t reads = 0, uint16_t writes = 0) {
    InstructionTiming timing;
    timing.resource = resource;
    timing.interval = interval;
    timing.reads[1] = {reads, static_cast<uint16_t>(reads != 0)};
    timing.writes[0] = {writes, static_cast<uint16_t>(writes != 0)};
    timing.list_entries();
    return code_.emplace_back(std::array{timing, timing}).data();
  }

  void start(unsigned warp, const InstructionTiming* repeated, bool pair = false) {
    scheduler_.admit({now_, warp, 16});
    offers_[warp] = {now_, now_ + 1, repeated, warp, pair};
    scheduler_.offer(offers_[warp]);
  }

  /// A result is written `latency` after its issue, or never.
  std::vector<std::string> run_through(Cycle last, Cycle latency = 0) {
    std::vector<std::string> log;
    while (scheduler_.next_cycle() <= last) {
      now_ = scheduler_.next_cycle();
      scheduler_.tick(now_, [&](const Issue& issue) {
        log.push_back(std::to_string(now_) + ":" + std::to_string(issue.warp) + (issue.count == 2 ? "+" : ""));
        const Offer& offer = offers_[issue.warp];
        if (latency != 0) scheduler_.write_back({now_, now_ + latency, offer.instruction, offer.warp});
        scheduler_.offer({now_, now_ + 1, offer.instruction, offer.warp, offer.pair});
      });
    }
    now_ = last;
    return log;
  }

  WarpScheduler& scheduler() { return scheduler_; }

 private:
  Config config_;
  WarpScheduler scheduler_;
  Cycle now_ = 0;
  std::deque<std::array<InstructionTiming, 2>> code_;
  std::array<Offer, 64> offers_{};
};

/// Warps 2, 0, 3 and 1 arrive in that order, and each waits `latency` for its own last result.
std::vector<std::string> order_under(const std::string& policy, Cycle latency) {
  SchedulerBench bench("h100", {"sm.schedulers=1", "sm.scheduler_policy=" + policy, "sm.two_level_group=2"});
  for (const unsigned warp : {2, 0, 3, 1}) bench.start(warp, bench.instruction(Resource::kSp, 1, 1, 1));
  return bench.run_through(5, latency);
}

TEST(IssuePolicy, LooseRoundRobinTakesTurnsBySlot) {
  EXPECT_THAT(order_under("loose_round_robin", 1), ElementsAre("1:0", "2:1", "3:2", "4:3", "5:0"));
}

TEST(IssuePolicy, GreedyPoliciesStayWithAWarpWhileItIsEligible) {
  EXPECT_THAT(order_under("greedy_then_oldest", 1), ElementsAre("1:2", "2:2", "3:2", "4:2", "5:2"));
  EXPECT_THAT(order_under("greedy_then_youngest", 1), ElementsAre("1:1", "2:1", "3:1", "4:1", "5:1"));
}

TEST(IssuePolicy, GreedyPoliciesThenGoByAge) {
  EXPECT_THAT(order_under("greedy_then_oldest", 3), ElementsAre("1:2", "2:0", "3:3", "4:2", "5:0"));
  EXPECT_THAT(order_under("greedy_then_youngest", 3), ElementsAre("1:1", "2:3", "3:0", "4:1", "5:3"));
}

TEST(IssuePolicy, TheOldestBlocksWarpsTakeTurnsAndLeaveOnlyTheGapsToOthers) {
  const auto order = [](Cycle latency) {
    SchedulerBench bench("h100", {"sm.schedulers=1", "sm.scheduler_policy=oldest_block_first"});
    for (const unsigned warp : {2, 3, 4}) bench.start(warp, bench.instruction(Resource::kSp, 1, 1, 1));
    bench.run_through(1, latency);
    for (const unsigned warp : {0, 1}) bench.start(warp, bench.instruction(Resource::kSp, 1, 1, 1));
    return bench.run_through(7, latency);
  };
  EXPECT_THAT(order(2), ElementsAre("2:3", "3:4", "4:2", "5:3", "6:4", "7:2"));
  EXPECT_THAT(order(4), ElementsAre("2:3", "3:4", "4:0", "5:2", "6:3", "7:4"));
}

TEST(IssuePolicy, TwoLevelLeavesAGroupOnlyWhenAllOfItStalls) {
  EXPECT_THAT(order_under("two_level", 2), ElementsAre("1:0", "2:1", "3:0", "4:1", "5:0"));
  EXPECT_THAT(order_under("two_level", 3), ElementsAre("1:0", "2:1", "3:2", "4:3", "5:0"));
}

TEST(IssuePolicy, ARegisteredPolicyCanBeChosenByName) {
  struct HighestSlot final : IssuePolicy {
    [[nodiscard]] unsigned pick(WarpMask candidates, const IssueHistory& /*history*/) const override {
      return static_cast<unsigned>(std::bit_width(candidates) - 1);
    }
  };
  register_issue_policy("highest_slot", [](const Config&) { return std::make_unique<HighestSlot>(); });
  EXPECT_THAT(order_under("highest_slot", 2), ElementsAre("1:3", "2:2", "3:3", "4:2", "5:3"));
}

TEST(IssuePolicy, OneThatDeclinesIsAskedAgainInTheNextCycle) {
  struct EveryThirdCycle final : IssuePolicy {
    unsigned choose(WarpMask candidates, const IssueState& state) override {
      return state.now % 3 == 0 ? IssuePolicy::choose(candidates, state) : kNoWarp;
    }
  };
  register_issue_policy("every_third", [](const Config&) { return std::make_unique<EveryThirdCycle>(); });
  EXPECT_THAT(order_under("every_third", 1), ElementsAre("3:2"));
}

TEST(WarpScheduler, OneThatIsPausedIssuesNothing) {
  SchedulerBench bench("h100", {});
  for (const unsigned warp : {0, 1}) bench.start(warp, bench.instruction(Resource::kSp, 1));
  bench.run_through(1);
  bench.scheduler().pause({1, 4, 0});
  EXPECT_THAT(bench.run_through(4), ElementsAre("2:1", "3:1", "4:0", "4:1"));
}

TEST(WarpScheduler, ADependentInstructionIssuesInTheCycleOfTheWriteBack) {
  SchedulerBench bench("h100", {});
  const InstructionTiming* load = bench.instruction(Resource::kMemory, 1, 1, 1);
  bench.start(0, load);
  EXPECT_THAT(bench.run_through(1000), ElementsAre("1:0"));
  bench.scheduler().write_back({1000, 1100, load, 0});
  EXPECT_THAT(bench.run_through(1099), ElementsAre());
  EXPECT_THAT(bench.run_through(1100), ElementsAre("1100:0"));
}

TEST(WarpScheduler, TheScoreboardStillHoldsAfterBillionsOfCycles) {
  SchedulerBench bench("h100", {});
  const InstructionTiming* add = bench.instruction(Resource::kSp, 1, 1, 1);
  bench.start(0, add);
  EXPECT_THAT(bench.run_through(9'000'000'000), ElementsAre("1:0"));
  bench.scheduler().write_back({9'000'000'000, 9'000'000'005, add, 0});
  EXPECT_THAT(bench.run_through(9'000'000'010, 4), ElementsAre("9000000005:0", "9000000009:0"));
}

TEST(WarpScheduler, AWarpWhosePipeIsBusyDoesNotBlockTheOthers) {
  SchedulerBench bench("h100", {"sm.schedulers=1", "sm.sfu_lanes=8", "sm.scheduler_policy=greedy_then_oldest"});
  bench.start(0, bench.instruction(Resource::kSfu, 4));
  bench.start(1, bench.instruction(Resource::kSp, 1, 1, 1));
  EXPECT_THAT(bench.run_through(6, 2), ElementsAre("1:0", "2:1", "4:1", "5:0", "6:1"));
}

TEST(WarpScheduler, OnlyAWideMultiplyKeepsItsScheduler) {
  const auto order = [](uint16_t interval) {
    SchedulerBench bench("h100", {"sm.scheduler_policy=loose_round_robin"});
    bench.start(0, bench.instruction(Resource::kMultiplier, interval, 1, 1));
    bench.start(4, bench.instruction(Resource::kUniform, 1, 1, 1));
    return bench.run_through(9);
  };
  EXPECT_THAT(order(1), ElementsAre("1:0", "2:4"));
  EXPECT_THAT(order(2), ElementsAre("1:0", "4:4"));
}

TEST(WarpScheduler, ABranchKeepsItsSchedulerForItsInterval) {
  SchedulerBench bench("h100", {"sm.schedulers=1", "sm.scheduler_policy=loose_round_robin"});
  bench.start(0, bench.instruction(Resource::kNone, 2));
  bench.start(1, bench.instruction(Resource::kSp, 1));
  EXPECT_THAT(bench.run_through(6), ElementsAre("1:0", "3:1", "4:0", "6:1"));
}

TEST(WarpScheduler, TwoSchedulersShareTheThirdPipeByTurns) {
  SchedulerBench bench("gtx460", {});
  for (const unsigned warp : {0, 1}) bench.start(warp, bench.instruction(Resource::kSp, 2), true);
  EXPECT_THAT(bench.run_through(4), ElementsAre("1:0+", "1:1", "3:1+", "3:0"));
}

TEST(WarpScheduler, MemoryInstructionsStopUntilAQueuePlaceIsCredited) {
  SchedulerBench bench("h100", {"sm.lsu.queue=2"});
  bench.start(0, bench.instruction(Resource::kMemory, 1));
  EXPECT_THAT(bench.run_through(50), ElementsAre("1:0", "2:0"));
  bench.scheduler().credit({50, 0});
  EXPECT_THAT(bench.run_through(100), ElementsAre("51:0"));
}

TEST(PipeLayout, AnInstructionHoldsItsPipeForThePublishedCycles) {
  const auto intervals = [](const std::string& preset) {
    const PipeLayout layout = lay_out_pipes(load_config(preset));
    return std::array{layout[index_of(Resource::kSp)].interval(), layout[index_of(Resource::kSfu)].interval()};
  };
  EXPECT_THAT(intervals("g80"), ElementsAre(4, 16));
  EXPECT_THAT(intervals("gtx480"), ElementsAre(2, 8));
  EXPECT_THAT(intervals("gtx660ti"), ElementsAre(1, 4));
  EXPECT_THAT(intervals("gtx980"), ElementsAre(1, 4));
  EXPECT_THAT(intervals("v100"), ElementsAre(2, 8));
  EXPECT_THAT(intervals("h100"), ElementsAre(1, 8));
}

}  // namespace
}  // namespace heddle::model
