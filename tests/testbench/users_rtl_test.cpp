// A team's own RTL in Heddle, and Heddle's traffic in a team's own simulator.
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Outcome run_matmul(Words options) {
  options.insert(options.end(), {"--config", "g80"});
  return run_program(source_path("examples/matmul.cu"), options, {"16"});
}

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

/// A dispatcher that works only with a define, a header from a folder of its own, and a test input tied to 2.
std::string write_teams_dispatcher(Scratch& team) {
  std::string text = read_text(rtl_path("heddle_block_dispatcher.sv"));
  const auto change = [&](const std::string& from, const std::string& to) {
    text.replace(text.find(from), from.size(), to);
  };
  change("  input  logic                    rst_ni,", "  input logic rst_ni,\n  input logic [1:0] test_mode_i,");
  change("rst_ni && request_valid_i", "rst_ni && request_valid_i && test_mode_i == `MISSION_MODE");
  team.write("design/dispatch.sv", "`include \"modes.svh\"\n" + text);
  team.write("headers/modes.svh", "`ifdef SILICON\n`define MISSION_MODE 2'd2\n`endif\n");
  return team.write("team.f", "\xEF\xBB\xBF// The front end\r\n+incdir+headers\r\ndesign/dispatch.sv\r\n");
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
      if (line.find('`') != std::string::npos && line.starts_with('`')) {
        EXPECT_THAT(line, testing::AnyOf("`ifndef SYNTHESIS", "`ifdef FORMAL", "`endif")) << file;
        checks_only = line == "`ifndef SYNTHESIS";
      }
      if (checks_only) {
        EXPECT_THAT(line, Not(ContainsRegex("^ *(assign|always|logic|heddle_[a-z_]+ )"))) << file;
      }
    }
  }
}

/// Runs the command that the bench's own first lines give.
Outcome run_bench(const std::string& folder, const std::string& simulator) {
  const std::string text = read_text(folder + "/bench.sv");
  const size_t start = text.find("$ " + simulator) + 2;
  const std::string icarus = "PATH=${XDG_DATA_HOME:-$HOME/.local/share}/heddle/icarus/bin:$PATH; ";
  return run_command({"env", "-C", folder, "sh", "-c", icarus + text.substr(start, text.find('\n', start) - start)});
}

/// Changes the last value that the bench expects.
void falsify(const std::string& folder) {
  std::string traffic = read_text(folder + "/traffic.txt");
  const size_t mask = traffic.rfind(' ', traffic.find('\n', traffic.rfind("\n1 ") + 1));
  traffic[mask - 1] = traffic[mask - 1] == '0' ? '1' : '0';
  std::ofstream(folder + "/traffic.txt") << traffic;
}

TEST(ExportedBench, PassesUnderVerilatorWithATeamsOwnRtlAndFindsADifference) {
  Scratch team;
  const Outcome run = run_matmul({"--cosim", "block_dispatcher", "-f", write_teams_dispatcher(team), "--rtl-define",
                                  "SILICON", "--rtl-tie", "test_mode_i=2", "--export-bench", team.path("out")});
  ASSERT_EQ(run.status, 0) << run.err;
  // Make cannot work in a folder whose name has a space.
  std::string folder = std::filesystem::temp_directory_path() / "heddle-bench-XXXXXX";
  std::filesystem::rename(team.path("out/block_dispatcher"), mkdtemp(folder.data()));
  const Outcome replay = run_bench(folder, "verilator");
  EXPECT_THAT(replay.out, ContainsRegex("PASS: [1-9][0-9]* checks")) << replay.err;
  falsify(folder);
  EXPECT_THAT(run_command({"env", "-C", folder, "obj_dir/Vbench"}).out, HasSubstr("FAIL after cycle"));
  std::filesystem::remove_all(folder);
}

TEST(ExportedBench, OfEveryUnitPassesUnderIcarusAndFindsADifference) {
  if (run_command({"sh", "-c", "test -x \"${XDG_DATA_HOME:-$HOME/.local/share}/heddle/icarus/bin/iverilog\""}).status !=
      0)
    GTEST_SKIP() << "Icarus Verilog is missing: run scripts/setup icarus";
  const Scratch scratch;
  const Outcome run = run_source(R"(
    __global__ void every_unit(float* data) {
      __shared__ float tile[128];
      tile[2 * threadIdx.x] = data[threadIdx.x] * 3 + threadIdx.x;
      __syncthreads();
      data[threadIdx.x] = rsqrtf(tile[126 - 2 * threadIdx.x]);
    }
    int main() {
      float* data;
      cudaMalloc(&data, 256);
      cudaMemset(data, 1, 256);
      every_unit<<<1, 64>>>(data);
      return cudaDeviceSynchronize();
    })",
                                 {"--config", "g80", "--cosim", "all", "--export-bench", scratch.path()});
  ASSERT_EQ(run.status, 0) << run.err;
  unsigned benches = 0;
  for (const auto& folder : std::filesystem::directory_iterator(scratch.path())) {
    const Outcome replay = run_bench(folder.path(), "iverilog");
    EXPECT_THAT(replay.out, ContainsRegex("PASS: [1-9][0-9]* checks")) << folder << replay.err;
    ++benches;
  }
  EXPECT_GE(benches, 8U);
  falsify(scratch.path("coalescer"));
  EXPECT_THAT(run_bench(scratch.path("coalescer"), "iverilog").out, HasSubstr("FAIL after cycle"));
}

}  // namespace
}  // namespace heddle::test
