// The presets with no silicon to check against reproduce published microbenchmark results, within 10%.
#include "tests/textbook/textbook.h"

namespace heddle::test {
namespace {

auto about(double published) { return testing::DoubleNear(published, 0.1 * published); }

/// Cycles for each step of a chase through `lines` lines, beyond the first `steps`.
double load_latency(const std::string& preset, int lines, int gap, int steps) {
  return extra_cycles(run_kernel(preset, "chase", {lines, gap, steps})) / steps;
}

TEST(PublishedFigures, L1Latency) {
  for (const auto& [preset, cycles] : {std::pair{"gtx480", 96}, {"gtx460", 96}, {"v100", 28}, {"a100", 33}}) {
    EXPECT_THAT(load_latency(preset, 16, 1, 256), about(cycles)) << preset;
  }
}

TEST(PublishedFigures, L2Latency) {
  // 2,048 lines overflow every L1 and fit every L2.
  for (const auto& [preset, cycles] : {std::pair{"gtx480", 351},
                                       {"gtx460", 351},
                                       {"gtx660ti", 198},
                                       {"gtx760", 198},
                                       {"k20", 198},
                                       {"gtx980", 214},
                                       {"v100", 193},
                                       {"a100", 208}}) {
    EXPECT_THAT(load_latency(preset, 2048, 1, 2048), about(cycles)) << preset;
  }
}

TEST(PublishedFigures, DramLatency) {
  // On the a100, half of the lines are in the far partition.
  for (const auto& [preset, cycles] :
       {std::pair{"gtx660ti", 339}, {"gtx760", 339}, {"k20", 339}, {"v100", 375}, {"a100", (475 + 623) / 2}}) {
    EXPECT_THAT(load_latency(preset, 1024, 33, 512), about(cycles)) << preset;
  }
}

TEST(PublishedFigures, CopyBandwidth) {
  struct Board {
    const char* preset;
    int blocks;
    double gigabytes_per_second;
  };
  for (const Board& board :
       {Board{"gtx460", 42, 0.81 * 115.2}, Board{"gtx660ti", 56, 0.75 * 144.2}, Board{"gtx760", 48, 0.75 * 192.3},
        Board{"k20", 104, 0.75 * 208}, Board{"v100", 160, 0.83 * 898}, Board{"gtx980", 128, 0.70 * 224},
        Board{"a100", 216, 0.90 * 1555}}) {
    // A small L2 lets a short copy reach the steady state of a long one, in which every write goes to DRAM.
    const Outcome outcome = run_kernel(board.preset, "copy", {board.blocks, 4, 16}, {"l2.bytes=512K"});
    const double bytes = board.blocks * 256.0 * 12 * 2 * 16;
    const double nanoseconds =
        extra_cycles(outcome) * 1000 / outcome.stats.at("config").at("gpu.clock_mhz").get<double>();
    EXPECT_THAT(bytes / nanoseconds, about(board.gigabytes_per_second)) << board.preset;
  }
}

}  // namespace
}  // namespace heddle::test
