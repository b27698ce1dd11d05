// The lower triangle of A * A', 8 x 8 results a thread. Blocks above the diagonal leave at once.
#include "common.h"

__global__ void __launch_bounds__(64) syrk(const float4* a, float* c, int n, int depth) {
  if (blockIdx.x > blockIdx.y) return;
  __shared__ float tiles[2][16][65];
  const int t = threadIdx.x;
  float sums[8][8] = {};
  for (int k = 0; k < depth; k += 16) {
    for (int i = t; i < 512; i += 64) {
      const int side = i / 256, row = i / 4 % 64, column = i % 4 * 4;
      const float4 v = a[(((side ? blockIdx.x : blockIdx.y) * 64 + row) * depth + k + column) / 4];
      tiles[side][column][row] = v.x, tiles[side][column + 1][row] = v.y;
      tiles[side][column + 2][row] = v.z, tiles[side][column + 3][row] = v.w;
    }
    __syncthreads();
#pragma unroll 4
    for (int step = 0; step < 16; ++step)
#pragma unroll
      for (int i = 0; i < 64; ++i)
        sums[i / 8][i % 8] += tiles[0][step][t / 8 + i / 8 * 8] * tiles[1][step][t % 8 + i % 8 * 8];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; ++i)
    c[(blockIdx.y * 64 + t / 8 + i / 8 * 8) * n + blockIdx.x * 64 + t % 8 + i % 8 * 8] = sums[i / 8][i % 8];
}

int main() {
  constexpr int kN = 2048, kK = 256;
  Buffer<float> a(random_eighths(kN * kK, 1)), c(kN * kN);
  syrk<<<dim3(kN / 64, kN / 64), 64>>>(reinterpret_cast<float4*>(a.get()), c.get(), kN, kK);
  finish();
  print_digest("c", c.read());
}
