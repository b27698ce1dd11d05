// How many blocks fit an SM, where they go, and which are refused.
#include "tests/textbook/textbook.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> blocks_by_sm(const Outcome& outcome) { return outcome.kernel().at("blocks_by_sm"); }

/// Waves of equal blocks that each wait on their own results, and so take as long however many share an SM.
double waves(const std::string& preset, int blocks, int threads, const Words& settings) {
  const auto cycles = [&](int count) {
    return figure(run_kernel(preset, "multiply_add", {count, threads, 1, 2}, settings), "active_cycles");
  };
  return static_cast<double>(cycles(blocks)) / static_cast<double>(cycles(1));
}

TEST(Residency, TheG80Holds768ThreadsAndEightBlocksOnEachOfSixteenSms) {
  EXPECT_EQ(figure(run_kernel("g80", "nothing", {1, 256, 1}), "blocks_per_sm"), 3);
  EXPECT_EQ(figure(run_kernel("g80", "nothing", {1, 32, 1}), "blocks_per_sm"), 8);

  const Words latency_bound{"sm.sp_latency=200"};
  EXPECT_NEAR(waves("g80", 12288 / 256, 256, latency_bound), 1, 0.05);
  EXPECT_NEAR(waves("g80", 12288 / 256 + 1, 256, latency_bound), 2, 0.1);
  EXPECT_NEAR(waves("g80", 16 * 8, 32, latency_bound), 1, 0.05);
  EXPECT_NEAR(waves("g80", 16 * 8 + 1, 32, latency_bound), 2, 0.1);
}

TEST(Residency, KeplerHoldsFourBlocksOf512ThreadsAndAtMostSixteenSmallOnes) {
  EXPECT_EQ(figure(run_kernel("gtx660ti", "nothing", {1, 512, 1}), "blocks_per_sm"), 4);
  EXPECT_EQ(figure(run_kernel("gtx660ti", "nothing", {1, 32, 1}), "blocks_per_sm"), 16);

  const Words one_slow_sm{"gpu.sms=1", "sm.sp_latency=200"};
  EXPECT_NEAR(waves("gtx660ti", 4, 512, one_slow_sm), 1, 0.05);
  EXPECT_NEAR(waves("gtx660ti", 5, 512, one_slow_sm), 2, 0.1);
  EXPECT_NEAR(waves("gtx660ti", 16, 32, one_slow_sm), 1, 0.05);
  EXPECT_NEAR(waves("gtx660ti", 17, 32, one_slow_sm), 2, 0.1);
}

TEST(Placement, OneBlockUsesOneSmAndSevenTakeNoLonger) {
  const Outcome one = run_kernel("gtx660ti", "multiply_add", {1, 1024, 16, 8});
  const Outcome seven = run_kernel("gtx660ti", "multiply_add", {7, 1024, 16, 8});
  EXPECT_THAT(blocks_by_sm(one), ElementsAre(1, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(blocks_by_sm(seven), ElementsAre(1, 1, 1, 1, 1, 1, 1));
  EXPECT_NEAR(figure(seven, "cycles"), figure(one, "cycles"), 0.02 * figure(one, "cycles"));
}

TEST(Placement, SharedMemoryDecidesTheNumberOfWaves) {
  const auto run = [](int blocks, int bytes) {
    return run_recorded("gtx760", "lesson_waves", {blocks, 192, bytes}, {"gpu.sms=8"});
  };
  const auto one_wave = static_cast<double>(figure(run(8, 24576), "active_cycles"));
  const Outcome half = run(16, 24576);
  const Outcome over_half = run(16, 24580);
  EXPECT_EQ(figure(half, "blocks_per_sm"), 2);
  EXPECT_NEAR(figure(half, "active_cycles") / one_wave, 1, 0.1);
  EXPECT_EQ(figure(over_half, "blocks_per_sm"), 1);
  EXPECT_NEAR(figure(over_half, "active_cycles") / one_wave, 2, 0.1);
  EXPECT_THAT(blocks_by_sm(half), Each(2));
  EXPECT_THAT(blocks_by_sm(over_half), Each(2));
  EXPECT_EQ(half.out, over_half.out);

  const Outcome too_much = run(16, 49156);
  EXPECT_NE(too_much.status, 0);
  EXPECT_THAT(too_much.err, testing::AllOf(HasSubstr("49156"), HasSubstr("49152")));
  EXPECT_TRUE(too_much.stats.at("kernels").empty());
}

TEST(Limits, ABlockOf100By100IsRefusedEverywhere) {
  for (const std::string& preset : kPresets) {
    const Outcome outcome = run_kernel(preset, "nothing", {1, 100, 100});
    EXPECT_EQ(outcome.out, "refused\n") << preset;
    EXPECT_THAT(outcome.err, HasSubstr(preset == "g80" || preset == "gt200" ? "512" : "1024")) << preset;
  }
}

TEST(Limits, ABlockOf32By32IsRefusedOnTheG80AndRunsOnTheGtx480) {
  const Outcome refused = run_kernel("g80", "nothing", {1, 32, 32});
  EXPECT_EQ(refused.out, "refused\n");
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("threads"), HasSubstr("512")));
  const Outcome accepted = run_kernel("gtx480", "nothing", {1, 32, 32});
  EXPECT_EQ(accepted.out, "");
  EXPECT_EQ(accepted.stats.at("kernels").size(), 1U);
}

void expect_occupancy(const Words& request, int blocks, double percent, const std::string& limit) {
  const Outcome outcome = run_heddle({"occupancy", "--json", "--config", request[0], "--threads", request[1],
                                      "--registers", request[2], "--shared", request[3]});
  const auto answer = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(answer.at("blocks_per_sm"), blocks);
  EXPECT_NEAR(answer.at("occupancy_percent").get<double>(), percent, 0.05);
  EXPECT_EQ(answer.at("limited_by").get<Words>(), Words{limit});
}

TEST(Occupancy, FollowsTheCalculatorsWorkedExamples) {
  expect_occupancy({"gt200", "96", "21", "2100"}, 5, 46.9, "registers");
  expect_occupancy({"gtx660ti", "160", "37", "4000"}, 9, 70.3, "registers");
  expect_occupancy({"h100", "128", "32", "32768"}, 6, 37.5, "shared");
}

}  // namespace
}  // namespace heddle::test
