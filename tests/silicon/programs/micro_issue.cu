// What branches, divergence and memory instructions cost a scheduler and a single warp.
#include "common.h"

#define TIMES(n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define FMA(x) asm volatile("fma.rn.f32 %0, %0, %1, 0f3F800000;" : "+f"(x) : "f"(half))
#define TURN(x) asm volatile("shf.l.wrap.b32 %0, %0, %0, 3;" : "+r"(x))
#define KERNEL(name, ...)                                           \
  __global__ void name(unsigned* out, unsigned zero, int rounds) {  \
    const unsigned t = threadIdx.x, lane = t % 32;                  \
    [[maybe_unused]] const float half = zero + 0.5f;                \
    float a = t, b = lane;                                          \
    unsigned x = t, y[8] = {};                                      \
    _Pragma("unroll 1") for (int round = 0; round < rounds; ++round) { __VA_ARGS__; } \
    TIMES(8) x ^= y[i];                                             \
    out[t] = x ^ __float_as_uint(a + b);                            \
  }

KERNEL(branches_not_taken, TIMES(8) { FMA(a); FMA(b); if (a == -1) { x += i * i * 77; round = rounds; break; } })
KERNEL(uniform_sides, TIMES(4) { if ((lane * zero + round + i) & 1) { TIMES(20) FMA(a); } else { TIMES(20) TURN(x); } })
KERNEL(divergent_sides, TIMES(4) { if ((lane + round + i) & 1) { TIMES(20) FMA(a); } else { TIMES(20) TURN(x); } })
KERNEL(divergent_skip, TIMES(4) { if ((lane + round + i) & 1) { TIMES(24) FMA(a); } TURN(x); })
KERNEL(double_compares, const double d = __hiloint2double(round, t); bool p = true;
       TIMES(16) p = p != (d > i * 1024.0); x += p)
KERNEL(cached_loads, TIMES(8) asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(y[i]) : "l"(out + 1024 + lane + i * 256 + round * zero));
       TIMES(8) x ^= y[i])
KERNEL(shared_stores, __shared__ volatile unsigned memory[1024]; TIMES(16) memory[t] = round)
// With four blocks on an SM, this is bound by issue unless their first warps have different schedulers.
KERNEL(first_warp_works, if (t < 32) { TIMES(32) { TURN(x); TURN(y[0]); } })

int main() {
  Buffer<unsigned> out(4096);
#define RUN(name, blocks, threads, rounds) name<<<blocks, threads>>>(out.get(), 0, rounds), std::printf(#name ": %d blocks of %d\n", blocks, threads)
  RUN(branches_not_taken, 1, 32, 256), RUN(branches_not_taken, 1, 1024, 128);
  RUN(uniform_sides, 1, 32, 128), RUN(divergent_sides, 1, 32, 64), RUN(divergent_sides, 1, 1024, 32), RUN(divergent_skip, 1, 32, 64);
  RUN(double_compares, 1, 1024, 128), RUN(cached_loads, 1, 1024, 128), RUN(shared_stores, 1, 32, 512), RUN(first_warp_works, 528, 128, 128);
  finish();
}
