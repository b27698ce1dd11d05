// How far a multiply with a 64-bit product overlaps with other arithmetic.
#include "common.h"

#define TIMES(n) _Pragma("unroll") for (int i = 0; i < n; ++i)

// Each step is one wide multiply, one exclusive or, and the shifts and multiply-adds named.
template <int Shifts, int Floats>
__global__ void mix(unsigned* out, unsigned key, int rounds) {
  const float half = key * 0.5f;
  unsigned x[8], y[8];
  float f[8];
  TIMES(8) x[i] = threadIdx.x + i, y[i] = threadIdx.x * i + key, f[i] = threadIdx.x - i;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < 32; ++step) {
      const unsigned long long product = 1ULL * x[step % 8] * key;
      x[step % 8] = unsigned(product) ^ unsigned(product >> 32);
      TIMES(Shifts) asm volatile("shf.l.wrap.b32 %0, %0, %0, 3;" : "+r"(y[(step + 2 * i) % 8]));
      TIMES(Floats) asm volatile("fma.rn.f32 %0, %0, %1, 0f3F800000;" : "+f"(f[(step + 2 * i) % 8]) : "f"(half));
    }
  }
  unsigned sum = 0;
  TIMES(8) sum += x[i] + y[i] + __float_as_uint(f[i]);
  out[threadIdx.x] = sum;
}

template <int Shifts, int Floats>
void run(const Buffer<unsigned>& out) {
  mix<Shifts, Floats><<<1, 1024>>>(out.get(), 1, 64);
  finish();
  std::printf("a wide multiply, shifts %d, multiply-adds %d\n", Shifts, Floats);
}

int main() {
  Buffer<unsigned> out(1024);
  run<0, 0>(out), run<1, 0>(out), run<2, 0>(out), run<0, 2>(out), run<0, 4>(out), run<1, 2>(out), run<2, 3>(out);
}
