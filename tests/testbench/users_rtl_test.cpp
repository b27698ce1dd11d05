// A team's own RTL in Heddle.
#include <gmock/gmock.h>

#include "tests/testbench/teams_rtl.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// On 16 banks, half a warp reads a column of a tile: 16 passes if its rows are 16 words, and 1 if they are 17. The
// swizzle puts word (r, c) in bank c ^ r, which spreads the first and gathers the second, at (r, r), in bank 0.
TEST(UsersRtl, ConflictsAndTheBottleneckAreWhatTheRtlDid) {
  const std::string program = R"(
    template <int kRow> __global__ void columns(int* out) {
      __shared__ volatile int tile[16 * 17];
      for (int i = 0; i < 100; ++i) tile[threadIdx.x * kRow] = i;
      out[threadIdx.x] = tile[threadIdx.x * kRow];
    }
    int main() {
      int *device, host[16];
      cudaMalloc(&device, sizeof host);
      columns<16><<<1, 16>>>(device);
      columns<17><<<1, 16>>>(device);
      cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
      return host[7] != 99;
    })";
  const Outcome plain = run_source(program, {"--config", "g80"});
  const Outcome swizzled =
      run_source(program, {"--config", "g80", "--rtl", "shared_memory", "--rtl-dir", source_path("examples/rtl")});
  ASSERT_EQ(swizzled.status, 0) << swizzled.err;
  EXPECT_EQ(plain.kernel(0).at("shared_bank_conflicts"), 101 * 15);
  EXPECT_EQ(swizzled.kernel(0).at("shared_bank_conflicts"), 0);
  EXPECT_EQ(swizzled.kernel(1).at("shared_bank_conflicts"), 101 * 15);
  EXPECT_THAT(swizzled.kernel(0).at("bottleneck").get<std::string>(), Not(HasSubstr("bank conflicts")));
  EXPECT_THAT(swizzled.kernel(1).at("bottleneck").get<std::string>(), HasSubstr("bank conflicts"));
  EXPECT_LT(swizzled.kernel(0).at("cycles"), swizzled.kernel(1).at("cycles"));
}

TEST(UsersRtl, AFileListIncludesDefinesAndTiesAllCount) {
  Scratch team;
  Words options{"--cosim", "block_dispatcher", "-f", write_teams_dispatcher(team)};
  const auto with = [&](const Words& more) {
    Words all = options;
    all.insert(all.end(), more.begin(), more.end());
    return run_matmul(all);
  };
  EXPECT_THAT(with({}).err, AllOf(HasSubstr("dispatch.sv:"), HasSubstr("MISSION_MODE")));
  options.insert(options.end(), {"--rtl-define", "SILICON"});
  EXPECT_THAT(with({}).err, HasSubstr("--rtl-tie test_mode_i=0"));
  EXPECT_THAT(with({"--rtl-tie", "test_mode_i=4"}).err, HasSubstr("does not fit the 2-bit input"));
  EXPECT_THAT(with({"--rtl-tie", "test_mode_i=2,rst_ni=1"}).err, HasSubstr("cannot be tied"));
  EXPECT_EQ(with({"--rtl-tie", "test_mode_i=1"}).status, 67);
  const Outcome right = with({"--rtl-tie", "test_mode_i=2"});
  EXPECT_EQ(right.status, 0) << right.err;

  const Outcome missing = run_matmul({"--cosim", "coalescer", "-f", team.write("other.f", "lost.sv\n")});
  EXPECT_EQ(missing.status, 64);
  EXPECT_THAT(missing.err, HasSubstr("other.f: there is no lost.sv"));
}

TEST(Rtl, IsTheSameForEverySimulatorAndForSynthesis) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("rtl"))) {
    if (file.is_directory()) continue;
    std::istringstream text(read_text(file));
    bool checks_only = false;
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with('`')) {
        EXPECT_THAT(line, testing::AnyOf("`ifndef SYNTHESIS", "`ifdef FORMAL", "`endif")) << file;
        checks_only = line == "`ifndef SYNTHESIS";
      }
      if (checks_only) {
        EXPECT_THAT(line, Not(ContainsRegex("^ *(assign|always|logic|heddle_[a-z_]+ )"))) << file;
      }
    }
  }
}

}  // namespace
}  // namespace heddle::test
