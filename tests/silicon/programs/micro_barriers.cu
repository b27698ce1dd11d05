// What a barrier costs beside the shared accesses around it, on an SM that is full of warps.
#include "common.h"

#define TIMES(n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define LOAD(j) asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(y[j]) : "r"(base));
#define STORE asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(base), "r"(x));
#define SKIPPED asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.volatile.shared.u32 [%0], %1;}" ::"r"(base), "r"(x), "r"(threadIdx.x * zero));
#define USE(n) TIMES(n) x ^= y[i];
#define KERNEL(name, ...)                                                          \
  __global__ void name(unsigned* out, unsigned zero, int rounds) {                 \
    __shared__ unsigned memory[1024];                                              \
    const unsigned base = __cvta_generic_to_shared(memory + threadIdx.x);          \
    [[maybe_unused]] unsigned x = zero, y[4];                                      \
    _Pragma("unroll 1") for (int round = 0; round < rounds; ++round) {             \
      _Pragma("unroll") for (int step = 0; step < 4; ++step) { __VA_ARGS__; __syncthreads(); } \
    }                                                                              \
    if (x * zero) *out = x;                                                        \
  }

KERNEL(four_stores, TIMES(4) STORE)
KERNEL(four_skipped_stores, TIMES(4) SKIPPED)
KERNEL(four_used_loads, TIMES(4) LOAD(i) USE(4))
KERNEL(two_used_loads_and_a_store, TIMES(2) LOAD(i) USE(2) STORE)

int main() {
  Buffer<unsigned> out(1);
  for (const int threads : {128, 256, 512, 1024}) {
#define RUN(name) name<<<132 * 2048 / threads, threads>>>(out.get(), 0, 8), std::printf(#name ": blocks of %d\n", threads)
    RUN(four_stores), RUN(four_skipped_stores), RUN(four_used_loads), RUN(two_used_loads_and_a_store);
  }
  finish();
}
