// How many lines L1 can hold to merge stores, and for how long.
#include "common.h"

__device__ void store(unsigned* to, unsigned value) { asm volatile("st.global.u32 [%0], %1;" ::"l"(to), "r"(value) : "memory"); }

template <int kSteps>
__device__ void pause(float& x, float half) {
#pragma unroll
  for (int i = 0; i < kSteps; ++i) x = x * half + 1;
}

// Each lane fills a sector of its own line, word by word. Stores that are not merged each cross the SM's link.
__global__ void bursts(unsigned* out, unsigned value, float half, int rounds) {
  float x = half;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int word = 0; word < 8; ++word) store(out + (round * 32 + threadIdx.x) * 32 + word, value);
    pause<16>(x, half);
  }
  if (x < 0) *out = 1;
}

// Each lane stores twice to a sector of its own line. L2 counts one request for the two if they were merged.
template <int kSteps>
__global__ void pairs(unsigned* out, float half, int rounds) {
  float x = half;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    pause<1>(x, half);
    store(out + threadIdx.x * 32, __float_as_uint(x));
    pause<kSteps>(x, half);
    store(out + threadIdx.x * 32 + 1, __float_as_uint(x));
    pause<40>(x, half);
  }
  if (x < 0) *out = 1;
}

template <int... kSteps>
void run_pairs(unsigned* out, int sms, int lines) {
  const char* const format = "pairs, SMs %d, lines %d, multiply-adds apart %d\n";
  ((pairs<kSteps><<<sms, lines>>>(out, 0.5f, 64), std::printf(format, sms, lines, kSteps)), ...);
}

int main() {
  Buffer<unsigned> out(1 << 18);
  for (int lines : {4, 8, 16, 24, 28, 30, 32}) bursts<<<1, lines>>>(out.get(), 1, 0.5f, 128), std::printf("bursts, lines %d\n", lines);
  run_pairs<1, 2, 3, 4, 8>(out.get(), 1, 1);
  run_pairs<4, 6, 8, 12>(out.get(), 1, 8);
  run_pairs<6, 8, 12, 20>(out.get(), 1, 16);
  // Each store that reaches L2 now waits there for the one before.
  run_pairs<1, 2, 3, 8>(out.get(), 132, 1);
  finish();
}
