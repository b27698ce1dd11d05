// The whole SM in RTL, as a user meets it. Each different build of it takes most of a minute, so there are few.
#include <gmock/gmock.h>

#include "tests/support/run_heddle.h"
#include "tests/support/scratch.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::Not;

/// The host checks what the kernel makes of divergent loops, shared and constant memory, a barrier and printf.
constexpr const char* kProgram = R"(
#include <cstdio>
__constant__ int weights[4] = {2, 3, 5, 7};
__host__ __device__ int steps(int n) {
  int count = 0;
  for (; n > 1; ++count) n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
__global__ void mirror(const int* in, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  tile[t] = steps(in[i]) * weights[t % 4];
  __syncthreads();
  out[i] = tile[63 - t] + __popc(i);
  if (i == 70) printf("thread 70 has %d\n", in[i]);
}
int main() {
  const int n = 6 * 64, weight[4] = {2, 3, 5, 7};
  int in[n], out[n], *device, wrong = 0;
  for (int i = 0; i < n; ++i) in[i] = i % 13;
  cudaMalloc(&device, 2 * sizeof in);
  cudaMemcpy(device, in, sizeof in, cudaMemcpyHostToDevice);
  mirror<<<6, 64>>>(device, device + n);
  cudaMemcpy(out, device + n, sizeof out, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; ++i) wrong += out[i] != steps(in[i ^ 63]) * weight[(i ^ 63) % 4] + __builtin_popcount(i);
  std::printf("%d wrong\n", wrong);
})";

Outcome on_two_sms(const std::string& source, Words options) {
  options.insert(options.end(), {"--config", "g80", "--set", "gpu.sms=2"});
  return run_source(source, options);
}

/// The RTL's trace names stalls in its own way.
nlohmann::json without_stalls(nlohmann::json kernel) {
  std::erase_if(kernel.get_ref<nlohmann::json::object_t&>(), [](const auto& field) {
    return field.first.starts_with("stall_") || field.first == "lines" || field.first == "bottleneck";
  });
  return kernel;
}

TEST(WholeSm, ItsBenchPassesWithNoLintWarningAndCoversTheRtl) {
  const Outcome run = run_heddle({"verify", "sm", "--strict", "--min-coverage", "95"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

// More banks serve wide accesses in fewer groups, and fewer lanes take more beats.
TEST(WholeSm, StaysInStepWithTheModelWithOtherBanksAndLanes) {
  const Outcome run = run_heddle({"verify", "sm", "--config", "gtx480", "--set", "sm.shared_memory.banks=64", "--set",
                                  "sm.sp_lanes=16", "--scenario", "corners"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.err, Not(HasSubstr("not its cycles")));
}

TEST(WholeSm, RunsAProgramAloneOrBesideTheModelWithTheModelsCyclesAndCounters) {
  const Outcome model = on_two_sms(kProgram, {});
  for (const char* units : {"sm", "sm@1"}) {
    const Outcome checked = on_two_sms(kProgram, {"--cosim", units});
    const Outcome alone = on_two_sms(kProgram, {"--rtl", units});
    for (const Outcome& run : {checked, alone}) {
      ASSERT_EQ(run.status, 0) << run.err;
      EXPECT_EQ(run.out, "thread 70 has 5\n0 wrong\n");
      EXPECT_EQ(without_stalls(run.kernel()), without_stalls(model.kernel()));
      const nlohmann::json& twin = run.stats.at("cosim").at("sm");
      EXPECT_EQ(twin.at("untimed"), 0);
      EXPECT_GT(twin.at("transactions"), 0);
      EXPECT_EQ(twin.at("transactions") == model.kernel().at("warp_instructions"), units == std::string("sm"));
      EXPECT_GT(twin.at("bypassed"), 0);
    }
    EXPECT_EQ(alone.stats.at("kernels"), checked.stats.at("kernels"));
  }

  const Outcome refused = on_two_sms(R"(
    __global__ void sum(short* out) {
      asm volatile("{ .shared .b16 total; atom.shared.add.noftz.f16 %0, [total], %0; }" : "+h"(*out));
    }
    int main() {
      short* out;
      cudaMalloc(&out, 8);
      sum<<<1, 32>>>(out);
      return cudaDeviceSynchronize();
    })",
                                     {"--rtl", "sm"});
  EXPECT_EQ(refused.status, 64);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("the sm twin cannot run kernel sum"), HasSubstr("shared atomics")));
}

TEST(WholeSm, AKernelReadsTheSameClocksAsOnTheModel) {
  const auto clocks_under = [](Words options) {
    options.insert(options.end(), {"--config", "g80", "--set", "gpu.sms=2"});
    const Outcome run = run_program(source_path("tests/testbench/programs/latencies.cu"), options);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  };
  EXPECT_THAT(clocks_under({"--cosim", "sm"}), AllOf(HasSubstr("barrier 4"), testing::Eq(clocks_under({}))));
}

TEST(WholeSm, TexturesAndSharedFloatSumsTakeTheModelsCycles) {
  const std::string source = R"(
    #include <cstdio>
    __global__ void sum(cudaTextureObject_t texture, float* out) {
      __shared__ float totals[4];
      totals[threadIdx.x % 4] = 0;
      __syncthreads();
      atomicAdd(&totals[threadIdx.x % 4], tex1Dfetch<float>(texture, 5 * threadIdx.x));
      __syncthreads();
      *out = totals[1];
    }
    int main() {
      float values[320], *device;
      for (int i = 0; i < 320; ++i) values[i] = i;
      cudaMalloc(&device, sizeof values + 4);
      cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
      cudaResourceDesc resource{cudaResourceTypeLinear};
      resource.res.linear = {device, cudaCreateChannelDesc<float>(), sizeof values};
      const cudaTextureDesc sampling{};
      cudaTextureObject_t texture;
      cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
      sum<<<1, 64>>>(texture, device + 320);
      cudaMemcpy(values, device + 320, 4, cudaMemcpyDeviceToHost);
      std::printf("%g\n", values[0]);
    })";
  const Outcome run = on_two_sms(source, {"--cosim", "sm"});
  EXPECT_EQ(run.out, "2480\n") << run.err;  // 5 (1 + 5 + ... + 61)
  EXPECT_EQ(run.stats.at("cosim").at("sm").at("untimed"), 0);
  EXPECT_EQ(without_stalls(run.kernel()), without_stalls(on_two_sms(source, {}).kernel()));
}

TEST(WholeSm, WarpsThatWaitForTheBanksStallOnTheQueueAndMayEndBeforeTheirLastPasses) {
  const std::string source = R"(
    __global__ void conflict() {
      __shared__ volatile int tile[32 * 32];
      for (int round = 0; round < 8; ++round) tile[threadIdx.x % 32 * 32 + round] = round;
    }
    int main() {
      conflict<<<1, 256>>>();
      return cudaDeviceSynchronize();
    })";
  const Outcome run = on_two_sms(source, {"--rtl", "sm"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.kernel().at("shared_store_wavefronts"), 8 * 8 * 32);
  const Outcome model = on_two_sms(source, {});
  EXPECT_EQ(without_stalls(run.kernel()), without_stalls(model.kernel()));
  // Only the model also counts the cycles in which another warp issues.
  const double throttled = model.kernel().at("stall_mio_throttle");
  EXPECT_THAT(run.kernel().at("stall_mio_throttle").get<double>(), AllOf(Ge(0.8 * throttled), Le(throttled)));
}

// Compute capability 1.0 moves both lines of a half-warp's 16-byte words, whichever lanes are active.
TEST(WholeSm, ALineThatNoLaneStoresToIsNoMismatch) {
  const Outcome run = on_two_sms(R"(
    __global__ void fill(int4* out) { out[threadIdx.x] = {1, 2, 3, 4}; }
    int main() {
      int4* out;
      cudaMalloc(&out, 256);
      fill<<<1, 3>>>(out);
      return cudaDeviceSynchronize();
    })",
                                 {"--cosim", "sm"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.kernel().at("global_store_transactions"), 2);
}

TEST(WholeSm, SaysWhenItNoLongerComparesCycles) {
  const Outcome run = on_two_sms(R"(
    __global__ void sum(unsigned long long* out) {
      __shared__ unsigned long long total;
      total = 0;
      __syncthreads();
      atomicAdd(&total, 1ULL);
      __syncthreads();
      *out = total;
    }
    int main() {
      unsigned long long *out, total = 0;
      cudaMalloc(&out, 8);
      sum<<<1, 32>>>(out);
      cudaMemcpy(&total, out, 8, cudaMemcpyDeviceToHost);
      return total != 32;
    })",
                                 {"--cosim", "sm"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, AllOf(HasSubstr("results checked but not its cycles"), HasSubstr("a lane at a time")));
  EXPECT_GT(run.stats.at("cosim").at("sm").at("untimed"), 0);
}

/// Each fault shows only in one of the programs below, so that they can share a build.
void plant_faults(Scratch& rtl) {
  plant(rtl, "heddle_bit_fields.sv", "$countones(value_q[31:0])", "$countones(value_q[7:0])");
  plant(rtl, "heddle_l1.sv", "data_i[4095:1024]", "data_i[3071:0]");
  plant(rtl, "heddle_sm.sv", "(launch_last_line_i)", "(launch_threads_i == 11'd3 ? 17'd1 : launch_last_line_i)");
  plant(rtl, "heddle_constant_cache.sv", "{asked_q[17:6],", "{asked_q[17:6] == 12'd5 ? 12'd4 : asked_q[17:6],");
  plant(rtl, "heddle_reconvergence.sv", "calls ? 22'd0 : 22'(target_q)", "calls ? 22'd0 : 22'(target_q) + 22'd1");
  plant(rtl, "heddle_router.sv", "operation_i.word",
        "operation_i.word ^ 128'(fields_i.opcode == heddle_decoder_pkg::OpFma)");
}

TEST(WholeSm, AWrongResultOrStoreInAReplacedModuleNamesTheInstructionAndItsLine) {
  Scratch rtl;
  plant_faults(rtl);
  const Outcome checked = on_two_sms(kProgram, {"--cosim", "sm", "--rtl-dir", rtl.path()});
  EXPECT_EQ(checked.status, 67);
  EXPECT_THAT(checked.err, AllOf(ContainsRegex("block \\([45],0,0\\)"), HasSubstr(".cu:14"), HasSubstr("popc"),
                                 ContainsRegex("r[0-9]+ of lane 0: model")));
  const Outcome alone = on_two_sms(kProgram, {"--rtl", "sm", "--rtl-dir", rtl.path()});
  EXPECT_THAT(alone.out, HasSubstr("\n128 wrong\n")) << alone.err;

  const Outcome stored = on_two_sms(R"(
    __global__ void fill(int2* out) { out[threadIdx.x] = {7, 9}; }
    int main() {
      int2* out;
      cudaMalloc(&out, 256);
      fill<<<1, 32>>>(out);
      return cudaDeviceSynchronize();
    })",
                                    {"--cosim", "sm", "--rtl-dir", rtl.path()});
  EXPECT_EQ(stored.status, 67);
  EXPECT_THAT(stored.err, AllOf(HasSubstr("request_data_o of lane 0: model 9, RTL 7"), HasSubstr(".cu:2")));
}

TEST(WholeSm, AWrongUseOfAPortIsNamedEvenIfNoResultIsWrong) {
  Scratch rtl;
  plant_faults(rtl);
  const auto mismatch_of = [&](const std::string& body, const std::string& threads) {
    const Outcome run =
        on_two_sms("__constant__ int zeros[128];\n__global__ void run(int* out) { " + body +
                       " }\nint main() { int* out; cudaMalloc(&out, 64); cudaMemset(out, 0, 64); run<<<1, " + threads +
                       ">>>(out); return cudaDeviceSynchronize(); }",
                   {"--cosim", "sm", "--rtl-dir", rtl.path()});
    EXPECT_EQ(run.status, 67) << body;
    return run.err;
  };
  EXPECT_THAT(mismatch_of("*out = __sinf(__sinf(*out)) / out[1] + out[2] / out[3];", "3"),
              HasSubstr("code_miss_o: model 1, RTL 0"));
  EXPECT_THAT(mismatch_of("*out = zeros[80 + threadIdx.x];", "1"), HasSubstr("constant_line_o: model 5, RTL 4"));
  EXPECT_THAT(
      mismatch_of(R"(asm volatile("{ list: .branchtargets one, two; brx.idx %0, list; one: two: }" ::"r"(*out));)",
                  "1"),
      HasSubstr("table_address_o: model 0, RTL 1"));
  EXPECT_THAT(mismatch_of("*out = fma(1.0 * out[1], 1.0 * out[2], 1.0 * out[3]);", "1"),
              AllOf(HasSubstr("coprocessor_word_o"), HasSubstr(".cu:2")));
}

TEST(WholeSm, AGpuThatItIsNotIsRefusedByItsKeyBeforeAnythingIsBuilt) {
  const Scratch scratch;
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--config", "h100", "--rtl", "sm"}, "needs sm.divergence = stack"},
      {{"--config", "gtx460", "--set", "sm.issue_interval=1", "--cosim", "sm@0"}, "needs sm.issue_interval to be"},
      {{"--config", "g80", "--cosim", "sm", "--export-bench", scratch.path("b")}, "--export-bench cannot record sm"}};
  for (const auto& [options, message] : cases) {
    const Outcome run = run_source(kProgram, options);
    EXPECT_EQ(run.status, 64) << message;
    EXPECT_THAT(run.err, AllOf(HasSubstr(message), Not(HasSubstr("verilating"))));
  }
}

}  // namespace
}  // namespace heddle::test
