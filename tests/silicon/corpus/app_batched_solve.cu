// Each thread factorises a 12 x 12 positive definite system in its registers, and solves it.
#include "common.h"

constexpr int kN = 12, kSystems = 3 << 17;

__global__ void __launch_bounds__(128) solve(const float* __restrict__ matrices, float* __restrict__ sides) {
  const int system = blockIdx.x * 128 + threadIdx.x;
  float l[kN][kN], x[kN];
#pragma unroll
  for (int i = 0; i < kN; ++i) {
    x[i] = sides[i * kSystems + system];
#pragma unroll
    for (int j = 0; j <= i; ++j) {
      float sum = matrices[(i * (i + 1) / 2 + j) * kSystems + system] + (i == j ? 32 : 0);
#pragma unroll
      for (int k = 0; k < j; ++k) sum -= l[i][k] * l[j][k];
      l[i][j] = i == j ? rsqrtf(sum) : sum * l[j][j];
      x[i] = i == j ? x[i] * l[i][i] : x[i] - l[i][j] * x[j];
    }
  }
#pragma unroll
  for (int i = kN - 1; i >= 0; --i) {
#pragma unroll
    for (int j = i + 1; j < kN; ++j) x[i] -= l[j][i] * x[j];
    sides[i * kSystems + system] = x[i] *= l[i][i];
  }
}

int main() {
  Buffer<float> matrices(random_eighths(kN * (kN + 1) / 2 * kSystems, 1)), sides(random_eighths(kN * kSystems, 2));
  solve<<<kSystems / 128, 128>>>(matrices.get(), sides.get());
  finish();
  print_approximate("x", sides.read());
}
