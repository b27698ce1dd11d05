// Bank conflicts and coalescing, by each generation's published rule.
#include "tests/textbook/textbook.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

Outcome read_at_stride(const std::string& preset, int stride, const Words& settings = {}) {
  return run_recorded(preset, "lesson_banks", {stride}, settings);
}
int64_t wavefronts(const Outcome& outcome) { return figure(outcome, "shared_load_wavefronts"); }

TEST(Banks, OnTheG80EachHalfWarpPaysForItsConflicts) {
  EXPECT_EQ(wavefronts(read_at_stride("g80", 16)), 32);
  EXPECT_EQ(wavefronts(read_at_stride("g80", 1)), 2);
  EXPECT_EQ(wavefronts(read_at_stride("g80", 17)), 2);
}

TEST(Banks, OnTheGtx480TheWholeWarpSharesThirtyTwoBanks) {
  EXPECT_EQ(wavefronts(read_at_stride("gtx480", 32)), 32);
  EXPECT_EQ(wavefronts(read_at_stride("gtx480", 16)), 16);
  EXPECT_EQ(wavefronts(read_at_stride("gtx480", 0)), 1);
  EXPECT_EQ(wavefronts(read_at_stride("gtx480", 33)), 1);
}

TEST(Banks, EachExtraWavefrontCostsAPassAndOnFermiAReplay) {
  const auto extra = [](const std::string& preset, int worse, int better) {
    return figure(read_at_stride(preset, worse), "cycles") - figure(read_at_stride(preset, better), "cycles");
  };
  EXPECT_EQ(extra("g80", 16, 8), 2 * (32 - 16));
  EXPECT_EQ(extra("gtx480", 32, 16), (2 + 36) * (32 - 16));
  // The first few passes hide behind the instructions that follow the load.
  EXPECT_GT(extra("g80", 16, 17), 40);
  EXPECT_GT(extra("gtx480", 32, 33), 40);
}

TEST(Banks, AnyPowerOfTwoKeepsThePresetsRule) {
  EXPECT_EQ(wavefronts(read_at_stride("h100", 1, {"sm.shared_memory.banks=8"})), 4);
  EXPECT_EQ(wavefronts(read_at_stride("h100", 32, {"sm.shared_memory.banks=64"})), 16);
  EXPECT_EQ(wavefronts(read_at_stride("g80", 16, {"sm.shared_memory.banks=32"})), 16);
}

/// Words at strides 1, 2, 3, 16, 17 and 32; one word; int[t / 2]; char[t], short[t] and char[4 * t].
std::vector<int64_t> conflict_degrees(const std::string& preset, int passes_with_none = 1, int eight_byte_banks = 0) {
  std::vector<int> numbers{eight_byte_banks};
  for (const int stride : {1, 2, 3, 16, 17, 32, 0}) numbers.insert(numbers.end(), {4, stride, 1});
  numbers.insert(numbers.end(), {4, 1, 2, 1, 1, 1, 2, 1, 1, 1, 4, 1});
  std::vector<int64_t> degrees = each_launch(run_kernel(preset, "read_shared", numbers), "shared_load_wavefronts");
  for (int64_t& degree : degrees) degree = degree % passes_with_none == 0 ? degree / passes_with_none : -1;
  return degrees;
}

TEST(Banks, WorkedExamplesOfEveryGeneration) {
  for (const std::string preset : {"g80", "gt200"}) {
    EXPECT_THAT(conflict_degrees(preset, 2), ElementsAre(1, 2, 1, 16, 1, 16, 1, 2, 4, 2, 1)) << preset;
  }
  for (const std::string preset : {"gtx480", "gtx460", "gtx980", "v100", "a100", "h100"}) {
    EXPECT_THAT(conflict_degrees(preset), ElementsAre(1, 2, 1, 16, 1, 32, 1, 1, 1, 1, 1)) << preset;
  }
  for (const std::string preset : {"gtx660ti", "gtx760", "k20"}) {
    EXPECT_THAT(conflict_degrees(preset), ElementsAre(1, 1, 1, 8, 1, 16, 1, 1, 1, 1, 1)) << preset;
    EXPECT_THAT(conflict_degrees(preset, 1, 1), ElementsAre(1, 1, 2, 8, 2, 16, 1, 1, 1, 1, 1)) << preset;
  }
}

TEST(Banks, ConsecutiveDoublesConflictOnlyOnTheFirstGeneration) {
  // Two requests, each of two half-warps with a two-way conflict.
  EXPECT_EQ(wavefronts(run_kernel("gt200", "read_shared", {0, 8, 1, 1})), 8);
  EXPECT_EQ(figure(run_kernel("gtx480", "read_shared", {0, 8, 1, 1}), "shared_bank_conflicts"), 0);
  EXPECT_EQ(figure(run_kernel("k20", "read_shared", {1, 8, 1, 1}), "shared_bank_conflicts"), 0);
  EXPECT_EQ(figure(run_kernel("h100", "read_shared", {0, 8, 1, 1}), "shared_bank_conflicts"), 0);
}

/// Transactions and bytes of a warp's loads: aligned, offset by a word, at stride 2, and of one word.
std::vector<std::string> transactions(const std::string& preset, int past_l1 = 0) {
  const Outcome outcome = run_kernel(preset, "read_global", {past_l1, 1, 0, 1, 1, 2, 0, 0, 0});
  std::vector<std::string> costs;
  for (size_t launch = 0; launch < 4; ++launch) {
    costs.push_back(std::to_string(figure(outcome, "global_load_transactions", launch)) + " in " +
                    std::to_string(32 * figure(outcome, "global_load_sectors", launch)));
  }
  return costs;
}

TEST(Coalescing, WorkedExamplesOfEveryGeneration) {
  EXPECT_THAT(transactions("g80"), ElementsAre("2 in 128", "32 in 1024", "32 in 1024", "32 in 1024"));
  EXPECT_THAT(transactions("gt200"), ElementsAre("2 in 128", "3 in 224", "2 in 256", "2 in 64"));
  EXPECT_THAT(transactions("gtx480"), ElementsAre("1 in 128", "2 in 256", "2 in 256", "1 in 128"));
  const auto by_sectors = ElementsAre("4 in 128", "5 in 160", "8 in 256", "1 in 32");
  EXPECT_THAT(transactions("gtx480", 1), by_sectors);
  for (const std::string preset : {"gtx660ti", "k20", "gtx980", "v100", "h100"}) {
    EXPECT_THAT(transactions(preset), by_sectors) << preset;
  }
}

TEST(Ordering, APlainLoadOrCopySeesItsThreadsEarlierAtomic) {
  for (const std::string preset : {"g80", "gtx480", "h100"}) {
    EXPECT_EQ(run_kernel(preset, "add_then_load", {}).out, "5\n") << preset;
    EXPECT_EQ(run_kernel(preset, "add_then_copy", {}).out, "5\n") << preset;
  }
}

TEST(LocalMemory, OverflowingL1IsWrittenBackAndKeepsItsValues) {
  for (const std::string preset : {"g80", "gtx480", "h100"}) {
    const Outcome outcome = run_kernel(preset, "local_array", {5}, {"gpu.sms=1"});
    EXPECT_EQ(outcome.out, std::to_string(255 * 256 / 2 + 256 * 127) + "\n") << preset;
    EXPECT_GE(figure(outcome, "local_store_requests"), 4 * 4 * 256) << preset;
    EXPECT_GT(figure(outcome, preset == "g80" ? "dram_write_bytes" : "l2_sectors"), 0) << preset;
  }
}

}  // namespace
}  // namespace heddle::test
