// The weight gradient of a dense layer in FP32: A' * B over a long batch, 8 x 8 results a thread, summed by atomics.
#include "common.h"

constexpr int kTile = 128, kStep = 8;

__global__ void __launch_bounds__(256) gradient(const float* a, const float* b, float* c, int n, int share) {
  __shared__ __align__(16) float left[kStep][kTile], right[kStep][kTile];
  const int row = threadIdx.x / 16 * 4, column = threadIdx.x % 16 * 4;
  float sums[8][8] = {};
  for (int first = blockIdx.z * share; first < (blockIdx.z + 1) * share; first += kStep) {
    const int k = threadIdx.x / 32, at = threadIdx.x % 32 * 4;
    const float4 x = *reinterpret_cast<const float4*>(a + (first + k) * n + blockIdx.y * kTile + at);
    const float4 y = *reinterpret_cast<const float4*>(b + (first + k) * n + blockIdx.x * kTile + at);
    __syncthreads();
    *reinterpret_cast<float4*>(&left[k][at]) = x;
    *reinterpret_cast<float4*>(&right[k][at]) = y;
    __syncthreads();
#pragma unroll
    for (int step = 0; step < kStep; ++step)
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j)
          sums[i][j] += left[step][row + i / 4 * 64 + i % 4] * right[step][column + j / 4 * 64 + j % 4];
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int y = blockIdx.y * kTile + row + i / 32 * 64 + i / 8 % 4, x = blockIdx.x * kTile + column + i % 8 / 4 * 64;
    atomicAdd(&c[y * n + x + i % 4], sums[i / 8][i % 8]);
  }
}

int main() {
  constexpr int kWidth = 512, kShare = 352, kBatch = 8 * kShare;
  Buffer<float> a(random_eighths(kBatch * kWidth, 1)), b(random_eighths(kBatch * kWidth, 2)), c(kWidth * kWidth);
  gradient<<<dim3(kWidth / kTile, kWidth / kTile, 8), 256>>>(a.get(), b.get(), c.get(), kWidth, kShare);
  finish();
  print_digest("c", c.read());
}
