// `heddle synth`, and the counts of instances that `heddle sweep --area` multiplies its figures by.
#include <gmock/gmock.h>

#include <regex>

#include "configs/load.h"
#include "testbench/core/unit.h"
#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

TEST(Synth, CountsTheCrossbarsQueuesAsMemoryAndItsStateAsFlipFlops) {
  const Outcome run = run_heddle({"synth", "crossbar", "--config", "g80"});
  ASSERT_EQ(run.status, 0) << run.err;
  const std::regex row(R"(crossbar +(\d+) +(\d+) +(\d+) +(\d+) +Inputs=(\d+) Depth=(\d+) TagBits=(\d+))");
  int rows = 0;
  for (std::sregex_iterator match(run.out.begin(), run.out.end(), row); match != std::sregex_iterator();
       ++match, ++rows) {
    const auto column = [&](int index) { return std::stoi((*match)[index]); };
    EXPECT_GT(column(1), column(2));
    EXPECT_GT(column(2), 16);  // The flit counter alone.
    EXPECT_EQ(column(3), column(5) * column(6) * (16 + column(7)));
    EXPECT_GT(column(4), 4);
  }
  EXPECT_EQ(rows, 3);
}

/// Synthesizes `body` in the coalescer's place. A `link` is one gate and, beside it, one flip-flop.
Outcome synthesize_body(const std::string& body) {
  Scratch rtl;
  rtl.write("heddle_coalescer.sv", R"(
    module link (input logic clk, a, b, output logic y, q);
      assign y = a ^ b;
      always_ff @(posedge clk) q <= y;
    endmodule
    module heddle_coalescer #(parameter Rule = 0, Width = 0) (
      input logic clk, input logic [31:0] a, input logic [2:0] i, output logic [3:0] y);
      logic [3:0] n, q;
    )" + body + "\nendmodule\n");
  return run_heddle({"synth", "coalescer", "--rtl-dir", rtl.path()});
}

TEST(Synth, FollowsPathsThroughModulesAndLeavesOutWhatNoOutputNeeds) {
  // Three gates in a row, a register, and one more gate. The other three flip-flops feed nothing.
  const Outcome run = synthesize_body(R"(
    link u0 (clk, a[0], a[1], n[0], q[0]);
    link u1 (clk, n[0], a[2], n[1], q[1]);
    link u2 (clk, n[1], a[3], n[2], q[2]);
    link u3 (clk, q[2], a[4], n[3], q[3]);
    assign y = {3'b0, n[3]};)");
  EXPECT_THAT(run.out, testing::ContainsRegex("coalescer +5 +1 +0 +3 ")) << run.err;
}

TEST(Synth, ChoosesOneOfEightFieldsWithSevenMultiplexersABit) {
  const Outcome run = synthesize_body("assign y = a[{i, 2'b0}+:4];");
  EXPECT_THAT(run.out, testing::ContainsRegex("coalescer +28 +0 +0 +3 ")) << run.err;
}

TEST(Synth, RefusesALoopThroughModules) {
  const Outcome run = synthesize_body(R"(
    link u0 (clk, a[0], n[1], n[0], q[0]);
    link u1 (clk, n[0], a[1], n[1], q[1]);
    assign y = {3'b0, n[1]};)");
  EXPECT_EQ(run.status, 64);
  EXPECT_THAT(run.err, testing::HasSubstr("combinational loop"));
}

/// The sum of one parameter over a unit's instances; with no name, their number.
unsigned over_copies(std::string_view name, const Config& config, std::string_view parameter) {
  const testbench::Unit& unit = testbench::find_unit(name);
  const std::vector<testbench::Parameters> variants = unit.variants(config);
  unsigned sum = 0;
  for (size_t variant = 0; variant < variants.size(); ++variant) {
    unsigned each = 1;
    for (const auto& [key, value] : variants[variant]) each = key == parameter ? value : each;
    sum += each * unit.copies(config, variant);
  }
  return sum;
}

TEST(Area, CountsEveryLaneAndPort) {
  for (const char* preset : {"g80", "gtx460", "gtx660ti", "h100"}) {
    const Config config = load_config(preset);
    const unsigned uniform_lanes = config.uniform_datapath ? 16 * config.schedulers : 0;
    EXPECT_EQ(over_copies("sp_pipeline", config, "Lanes"), config.sp_lanes + config.int_lanes + uniform_lanes)
        << preset;
    EXPECT_EQ(over_copies("sfu_pipeline", config, "Lanes"), config.sfu_lanes) << preset;
    EXPECT_EQ(over_copies("crossbar", config, ""), testbench::find_unit("crossbar").places(config)) << preset;
  }
}

}  // namespace
}  // namespace heddle::test
