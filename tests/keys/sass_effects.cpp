// The keys that only SASS depends on.
#include "tests/keys/effect.h"

namespace heddle::test {
namespace {

/// Of a warp on its own.
Measure cycles_per_step(const std::string& step, int unrolled = 64) {
  const std::string source = "#define STEPS " + std::to_string(unrolled) + R"(
    __global__ void repeat(volatile unsigned* out, int steps) {
      __shared__ unsigned words[32];
      unsigned r = *out;
      float f[4] = {};
      double d = r;
      #pragma unroll 1
      for (int i = 0; i < steps; i += STEPS) {
        asm volatile(".pragma \"nounroll\";");
        #pragma unroll
        for (int j = 0; j < STEPS; ++j) { )" +
                             step + R"( }
      }
      *out = r + f[0] + d;
    }
    int main() {
      unsigned* out;
      cudaMalloc(&out, 4);
      for (int steps : {512, 1024}) repeat<<<1, 32>>>(out, steps);
    })";
  return [source](const Words& settings) {
    Words options{"--config", "h100", "--code", "sass", "--cold-caches"};
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    const Outcome outcome = run_source(source, options);
    return (outcome.kernel(1).at("cycles").get<double>() - outcome.kernel(0).at("cycles").get<double>()) / 512;
  };
}

}  // namespace

// A unit that is faster than the compiler knew gains nothing, until the compiler is said to have assumed it slower.
std::vector<Effect> sass_effects() {
  const Measure halves = cycles_per_step(R"ptx(asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(r));)ptx");
  const Measure matrix = cycles_per_step(
      R"ptx(asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4},"
                      "{%0, %1, %2, %3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(r));)ptx");
  const Measure overwriting = cycles_per_step("static_cast<volatile unsigned*>(words)[threadIdx.x] = r; r *= r;", 1);
  std::vector<Effect> effects{
      {"sm.compiled_for.sp_latency", "3", "4", cycles_per_step("r = r * r + 1;"), adds(-1), {"sm.sp_latency=3"}},
      {"sm.compiled_for.half_latency", "4", "6", halves, adds(-2), {"sm.half_latency=4"}},
      {"sm.compiled_for.fp64_latency", "5", "8", cycles_per_step("d = d * d + 1;"), adds(-3), {"sm.fp64_latency=5"}},
      {"sm.compiled_for.tensor_latency", "17", "21", matrix, adds(-4), {"sm.tensor_latency=17"}},
      {"sm.lsu.operand_cycles", "40", "60", overwriting, adds(20)}};
  for (Effect& effect : effects) effect.needs_sass = true;
  return effects;
}

}  // namespace heddle::test
