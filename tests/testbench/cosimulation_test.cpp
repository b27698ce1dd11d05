// The RTL twins as a user meets them: `heddle verify`, `--cosim`, `--rtl`, `--rtl-dir` and `--waves`.
#include <gmock/gmock.h>

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const Words kTwinUnits = {"block_dispatcher", "warp_scheduler", "sp_pipeline", "sfu_pipeline",
                          "shared_memory",    "barrier_unit",   "coalescer",   "crossbar"};

/// Uses every unit: more blocks than fit at once, barriers with votes and exits, bank conflicts, and the SFU.
constexpr const char* kEveryUnit = R"(
#include <cstdio>
__global__ void mix(const float* in, float* out) {
  __shared__ float tile[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t >= 96) return;
  tile[2 * t] = in[i * 3 % 1024] * 1.5f + t * blockIdx.x;
  const int odd = __syncthreads_count(t % 3 == 0);
  out[i] = tile[2 * (95 - t)] + odd + (t % 2 ? __expf(-tile[2 * t] / 64) : rsqrtf(t + 1.0f));
}
int main() {
  const int n = 130 * 128;
  static float host[n];
  for (int i = 0; i < n; ++i) host[i] = i % 17;
  float *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof host);
  mix<<<130, 128>>>(in, out);
  mix<<<3, 128>>>(out + 1024, out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  double sum = 0;
  for (float value : host) sum += value;
  std::printf("%a\n", sum);
})";

Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Outcome on_g80(const Words& options) {
  return run_program(source_path("examples/matmul.cu"), joined({"--config", "g80"}, options), {"32"});
}

/// Warps read their neighbours' words while those write them. The result is always 0, but not the number of rounds.
constexpr const char* kBenignRace = R"(
#include <cstdio>
__global__ void spread_zero() {
  __shared__ volatile int value[512];
  const int t = threadIdx.x;
  value[t] = t / 32;
  int rounds = 0;
  for (bool lowered = true; __syncthreads_or(lowered); ++rounds) {
    const int before = value[t < 32 ? t : t - 32];
    lowered = before < value[t];
    if (lowered) value[t] = before;
  }
  if (t == 511) printf("%d after %d rounds\n", value[t], rounds);
}
int main() {
  spread_zero<<<1, 512>>>();
  return cudaDeviceSynchronize();
})";

TEST(Watching, ChangesNoCycleEvenOfARacyProgram) {
  const Words gpu{"--config", "g80"};
  const Outcome plain = run_source(kBenignRace, gpu);
  ASSERT_THAT(plain.out, testing::StartsWith("0 after")) << plain.err;
  Scratch scratch;
  for (const Words& watcher : {Words{"--rtl", "barrier_unit"}, Words{"--timeline", scratch.path("timeline.json")},
                               Words{"--report", scratch.path("report.html")}}) {
    const Outcome watched = run_source(kBenignRace, joined(gpu, watcher));
    EXPECT_EQ(watched.out, plain.out) << watched.err;
    EXPECT_EQ(watched.kernel()["cycles"], plain.kernel()["cycles"]) << watcher[0];
  }
}

TEST(Twin, IsBuiltByGccAsWellAsByClang) {
  const Outcome run =
      run_command({"env", "HEDDLE_CXX=g++", heddle_path(), "verify", "barrier_unit", "--config", "g80"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

class UnitBench : public testing::TestWithParam<std::string> {};

TEST_P(UnitBench, PassesWithNoLintWarningAndCoversTheRtl) {
  const Scratch scratch;
  const Outcome run =
      run_heddle({"verify", GetParam(), "--strict", "--min-coverage", "95", "--junit", scratch.path("j.xml")});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(read_text(scratch.path("j.xml")), AllOf(HasSubstr("failures=\"0\""), HasSubstr("line coverage")));
}

INSTANTIATE_TEST_SUITE_P(Twins, UnitBench, testing::ValuesIn(kTwinUnits), [](const auto& unit) { return unit.param; });

class ThreeModes : public testing::TestWithParam<Words> {};

TEST_P(ThreeModes, GiveTheSameOutputCyclesAndCounters) {
  const Outcome model = run_source(kEveryUnit, GetParam());
  ASSERT_EQ(model.status, 0) << model.err;
  for (const auto& [option, mode] : {std::pair("--cosim", "lockstep"), std::pair("--rtl", "rtl")}) {
    const Outcome run = run_source(kEveryUnit, joined(GetParam(), {option, "all"}));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, model.out);
    EXPECT_EQ(run.stats.at("kernels"), model.stats.at("kernels"));
    for (const std::string& unit : kTwinUnits) {
      const nlohmann::json& twin = run.stats.at("cosim").at(unit);
      EXPECT_EQ(twin.at("mode"), mode);
      EXPECT_GT(twin.at("transactions"), 0) << unit;
      EXPECT_GT(twin.at("cycles"), 0) << unit;
      EXPECT_EQ(twin.at("mismatches"), 0) << unit;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Twins, ThreeModes,
                         testing::Values(Words{"--config", "g80"}, Words{"--config", "gtx460", "--set", "gpu.sms=2"}),
                         [](const auto& options) { return options.param[1]; });

// The model learns of a result at its issue, and from RTL only as it comes. That must not change why a warp waited.
TEST(Cosimulation, AFullScoreboardGivesTheSameStallsHoweverLateItsResultsAreAnnounced) {
  const auto prices = [](const Words& twins) {
    return run_program(source_path("tests/silicon/programs/app_black_scholes.cu"),
                       joined({"--config", "gtx460", "--set", "gpu.sms=2", "--set", "sm.pending_results=5"}, twins),
                       {"6000"})
        .stats.at("kernels");
  };
  EXPECT_EQ(prices({"--rtl", "sp_pipeline"}), prices({}));
}

// Joining the older lines leaves an overdue one first in the write buffer. A twin notices if time then runs backwards.
TEST(Cosimulation, StoresThatOvertakeEachOtherKeepTheTwinsInStep) {
  const Outcome run = run_source(R"(
    __global__ void overtake(int* wide, int* narrow, float x) {
      for (int round = 0; round < 40; ++round) {
        if (threadIdx.x < 24) wide[32 * threadIdx.x] = round, *narrow = round, wide[32 * threadIdx.x + 8] = round;
        for (int i = 0; i < 64; ++i) x = x * x + round;
      }
      narrow[threadIdx.x] = x;
    }
    int main() {
      int* words;
      cudaMalloc(&words, 8192);
      overtake<<<1, 128>>>(words, words + 1024, 0);
      return cudaDeviceSynchronize();
    })",
                                 {"--config", "gtx460", "--set", "gpu.sms=2", "--set", "sm.l1.write_buffer_lines=28",
                                  "--set", "sm.l1.write_buffer_cycles=10", "--cosim", "sp_pipeline"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_GT(run.stats.at("cosim").at("sp_pipeline").at("transactions"), 0);
}

// Its mask makes a partial write longer at the slice's port than at its SM's.
TEST(Cosimulation, PartialWritesKeepTheCrossbarsTwinInStep) {
  const Outcome run =
      run_program(source_path("examples/reduction.cu"), {"--config", "g80", "--cosim", "crossbar"}, {"4096"});
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(Cosimulation, AnInstanceLimitsTheTwinToOneSm) {
  const auto transactions = [](const std::string& units) {
    return on_g80({"--cosim", units}).stats.at("cosim").at("barrier_unit").at("transactions").get<int>();
  };
  const int one_block = transactions("barrier_unit@0");
  EXPECT_GT(one_block, 0);
  EXPECT_EQ(transactions("barrier_unit@1,barrier_unit@3"), 2 * one_block);
  EXPECT_EQ(transactions("barrier_unit@15"), 0);
  EXPECT_EQ(transactions("barrier_unit"), 4 * one_block);
}

TEST(Cosimulation, ALateBarrierStopsLockstepAndSlowsTheGpuThatItDrives) {
  Scratch rtl;
  plant(rtl, "heddle_barrier_unit.sv",
        R"(.data_o({response_block_o, response_warps_o, response_yes_o, response_no_o, response_deadlock_o})
  );

  assign response_valid_o = responds && (response_warps_o != '0 || response_deadlock_o);
  assign idle_o = )",
        R"(.data_o(prompt));
  logic [BlockBits+BlockWarps+32:0] prompt;
  logic late_idle;
  heddle_delay_line #(.Width($bits(prompt)), .Cycles(50)) u_late (
    .clk_i, .rst_ni, .idle_o(late_idle), .valid_i(responds && prompt[33+:BlockWarps] != '0), .data_i(prompt),
    .valid_o(response_valid_o),
    .data_o({response_block_o, response_warps_o, response_yes_o, response_no_o, response_deadlock_o}));
  assign idle_o = late_idle && )");
  const Outcome checked = on_g80({"--cosim", "barrier_unit", "--rtl-dir", rtl.path()});
  EXPECT_EQ(checked.status, 67);
  EXPECT_THAT(checked.err,
              AllOf(ContainsRegex("disagree at cycle [0-9]+ in barrier_unit \\(gpu.engine.sm_[0-3].barrier_unit"),
                    HasSubstr("response_valid_o: model 1, RTL 0"), ContainsRegex("warp [0-9]"), HasSubstr("matmul.cu:"),
                    HasSubstr("heddle run --waves mismatch.fst --waves-window")));
  EXPECT_EQ(checked.stats.at("cosim").at("barrier_unit").at("mismatches"), 1);

  const Outcome alone = on_g80({"--rtl", "barrier_unit", "--rtl-dir", rtl.path()});
  EXPECT_EQ(alone.status, 0) << alone.err;
  EXPECT_GT(alone.kernel().at("cycles"), on_g80({}).kernel().at("cycles"));
}

// The walk-through of docs/rtl.md.
TEST(Cosimulation, APolicyWrittenInRtlDrivesTheGpuAndKeepsItsStallsComplete) {
  const Words own = {"--rtl-dir", source_path("examples/rtl")};
  const Outcome alone = on_g80(joined({"--rtl", "warp_scheduler"}, own));
  const Outcome model = on_g80({});
  ASSERT_EQ(alone.status, 0) << alone.err;
  EXPECT_EQ(alone.out, model.out);
  EXPECT_NE(alone.kernel().at("warp_cycles"), model.kernel().at("warp_cycles"));
  double stalls = 0;
  for (const auto& [key, value] : alone.kernel().items()) stalls += key.starts_with("stall_") ? value.get<double>() : 0;
  EXPECT_NEAR(stalls + 1,
              alone.kernel().at("warp_cycles").get<double>() / alone.kernel().at("issue_cycles").get<double>(), 0.02);

  const Outcome checked = on_g80(joined({"--cosim", "warp_scheduler"}, own));
  EXPECT_EQ(checked.status, 67);
  EXPECT_THAT(checked.err, AllOf(HasSubstr("issue_slot_o: model"), HasSubstr("matmul.cu:")));
}

TEST(Cosimulation, AFailedAssertionIsAMessageRatherThanAnAbort) {
  Scratch rtl;
  plant(rtl, "heddle_block_dispatcher.sv", "|-> request_slots_i != '0", "|-> request_slots_i == '0");
  const Outcome run = on_g80({"--rtl", "block_dispatcher", "--rtl-dir", rtl.path()});
  EXPECT_EQ(run.status, 67);
  EXPECT_THAT(run.err, AllOf(HasSubstr("the RTL stopped at cycle"), HasSubstr("a block asked for no slot")));
  EXPECT_THAT(run.out, Not(HasSubstr("Assertion")));
}

TEST(Cosimulation, AWrongPortOrASyntaxErrorIsNamed) {
  Scratch rtl;
  plant(rtl, "heddle_block_dispatcher.sv", "[SmBits-1:0]       release_sm_i", "[SmBits:0] release_sm_i");
  Outcome run = on_g80({"--cosim", "block_dispatcher", "--rtl-dir", rtl.path()});
  EXPECT_EQ(run.status, 64);
  EXPECT_THAT(run.err, HasSubstr("release_sm_i is 5 bits wide, and must be 4"));

  const std::string file =
      rtl.write("heddle_block_dispatcher.sv", "module heddle_block_dispatcher;\nwire = ;\nendmodule\n");
  run = on_g80({"--cosim", "block_dispatcher", "--rtl-dir", rtl.path()});
  EXPECT_EQ(run.status, 64);
  EXPECT_THAT(run.err, HasSubstr(file + ":2:"));
}

TEST(Cosimulation, BadOptionsAreRefusedBeforeAnythingIsBuilt) {
  const Scratch empty;
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--cosim", "crosbar"}, "did you mean 'crossbar'"},
      {{"--cosim", "coalescer@16"}, "only coalescer@0 to @15"},
      {{"--cosim", "coalescer@x"}, "a number must follow"},
      {{"--cosim", "crossbar", "--rtl", "crossbar"}, "both --cosim and --rtl"},
      {{"--cosim", "all", "--functional"}, "--functional"},
      {{"--waves", empty.path("w.fst")}, "--waves needs --cosim or --rtl"},
      {{"--rtl", "all", "--waves", empty.path("w.fst"), "--waves-window", "9:3"}, "not a range of cycles"},
      {{"--rtl", "all", "--rtl-dir", empty.path()}, "no file in"},
      {{"--rtl", "all", "--rtl-dir", empty.path("missing")}, "cannot read"}};
  for (const auto& [options, message] : cases) {
    const Outcome run = on_g80(options);
    EXPECT_EQ(run.status, 64) << message;
    EXPECT_THAT(run.err, AllOf(HasSubstr(message), Not(HasSubstr("verilating"))));
  }
}

constexpr uint64_t kTicks = 100;  // Of waves, in a cycle.

uint64_t last_tick_of(const std::string& waves) {
  uint64_t time = 0;  // The header's third word.
  for (const char byte : read_text(waves).substr(17, 8)) time = time << 8 | static_cast<uint8_t>(byte);
  return time;
}

TEST(Cosimulation, TheCrossbarsWavesKeepStepWithASlowedShaderClock) {
  const Scratch scratch;
  const Outcome run = run_source(R"(
    __global__ void chain(float* out) {
      float f[4] = {};
      for (int i = 0; i < 400; ++i) asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
          "{%4,%4}, {%4}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(threadIdx.x));
      *out = f[0];
    }
    int main() {
      float* out;
      cudaMalloc(&out, 4);
      chain<<<1, 32>>>(out);
      return cudaDeviceSynchronize();
    })",
                                 {"--config", "h100", "--set", "gpu.sms=1", "--set", "gpu.tensor_clock_percent=50",
                                  "--cosim", "crossbar@0", "--waves", scratch.path("w.fst")});
  ASSERT_EQ(run.status, 0) << run.err;
  // The store is the last thing that the kernel does.
  const uint64_t last_cycle = last_tick_of(scratch.path("w.fst")) / kTicks;
  EXPECT_LT(last_cycle, run.kernel().at("end_cycle"));
  EXPECT_GT(last_cycle + 1000, run.kernel().at("end_cycle"));
}

// Yosys reads FST with GTKWave's library. It replays the recorded inputs on its own model of the RTL, and compares.
TEST(Cosimulation, WavesHoldWhatTheRtlDidWithinTheWindow) {
  const Scratch scratch;
  const auto last_time = [&](const Words& window) {
    const Outcome run = on_g80(joined({"--cosim", "block_dispatcher", "--waves", scratch.path("w.fst")}, window));
    EXPECT_EQ(run.status, 0) << run.err;
    return last_tick_of(scratch.path("w.fst"));
  };
  const uint64_t end = last_time({});
  const uint64_t kernel_start = on_g80({}).kernel().at("start_cycle");
  EXPECT_GT(end, kTicks * kernel_start);

  std::string script = "read_verilog -sv -defer";
  for (const char* name :
       {"pkg", "lowest_set", "encoder", "multiplexer", "round_robin", "room_check", "block_dispatcher"}) {
    script += " \"" + rtl_path("heddle_" + std::string(name) + ".sv") + "\"";
  }
  script +=
      "; chparam -set Sms 16 heddle_block_dispatcher; hierarchy -top heddle_block_dispatcher; proc"
      "; sim -r w.fst -scope gpu.engine.dispatcher.placer -sim-cmp -q";
  const Outcome replay = run_command({"env", "-C", scratch.path(), "yosys", "-q", "-p", script});
  EXPECT_EQ(replay.status, 0) << replay.out << replay.err;

  const uint64_t last_cycle = end / kTicks - 100;
  const uint64_t cut = last_time({"--waves-window", "0:" + std::to_string(last_cycle)});
  EXPECT_GT(cut, kTicks * kernel_start);
  EXPECT_LE(cut, kTicks * (last_cycle + 1));
}

TEST(Verify, AFailureGivesTheCommandThatRepeatsIt) {
  Scratch rtl;
  plant(rtl, "heddle_room_check.sv", "warps <= {", "warps < {");
  const Words command = {"verify", "block_dispatcher", "--config", "g80",     "--seed",
                         "77",     "--rtl-dir",        rtl.path(), "--junit", rtl.path("j.xml")};
  const Outcome run = run_heddle(command);
  EXPECT_EQ(run.status, 67);
  EXPECT_THAT(run.out, HasSubstr("heddle verify block_dispatcher --config g80 --scenario random_blocks --seed 77"));
  EXPECT_THAT(run.out, HasSubstr("--rtl-dir '" + rtl.path() + "' "));
  EXPECT_THAT(read_text(rtl.path("j.xml")), testing::ContainsRegex("<failure [^>]*message=\"RTL and model disagree"));
  EXPECT_EQ(run_heddle(command).out, run.out);
}

}  // namespace
}  // namespace heddle::test
