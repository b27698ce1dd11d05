// Heddle's traffic in a team's own simulator.
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/testbench/teams_rtl.h"

namespace heddle::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// Runs the command that the bench's own first lines give.
Outcome run_bench(const std::string& folder, const std::string& simulator) {
  const std::string text = read_text(folder + "/bench.sv");
  const size_t start = text.find("$ " + simulator) + 2;
  const std::string path = std::string("PATH=") + kIcarus + ":$PATH; ";
  return run_command({"env", "-C", folder, "sh", "-c", path + text.substr(start, text.find('\n', start) - start)});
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
  HEDDLE_SKIP_WITHOUT_ICARUS();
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
