// FP32 matrix product: 8 x 8 results a thread, and the next tile in registers while this one is used.
#include "common.h"

__global__ void __launch_bounds__(256) sgemm(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ __align__(16) float left[2][8][132], right[2][8][128];
  const int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  a += (blockIdx.y * 128 + t / 2) * depth + t % 2 * 4;
  b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
  float sums[8][8] = {};
  float4 next_a = *reinterpret_cast<const float4*>(a), next_b = *reinterpret_cast<const float4*>(b);
  for (int k = 0, side = 0; k < depth; k += 8, side ^= 1) {
    const float column[4] = {next_a.x, next_a.y, next_a.z, next_a.w};
    for (int i = 0; i < 4; ++i) left[side][t % 2 * 4 + i][t / 2] = column[i];
    *reinterpret_cast<float4*>(&right[side][t / 32][t % 32 * 4]) = next_b;
    __syncthreads();
    if (k + 8 < depth) {
      next_a = *reinterpret_cast<const float4*>(a + k + 8);
      next_b = *reinterpret_cast<const float4*>(b + (k + 8) * n);
    }
#pragma unroll
    for (int step = 0; step < 8; ++step)
#pragma unroll
      for (int i = 0; i < 64; ++i)
        sums[i / 8][i % 8] +=
            left[side][step][y + i / 32 * 64 + i / 8 % 4] * right[side][step][x + i % 8 / 4 * 64 + i % 4];
  }
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const float* s = &sums[i / 2][i % 2 * 4];
    *reinterpret_cast<float4*>(c + (blockIdx.y * 128 + y + i / 8 * 64 + i / 2 % 4) * n + blockIdx.x * 128 + x +
                               i % 2 * 64) = {s[0], s[1], s[2], s[3]};
  }
}

int main() {
  constexpr int kM = 1024, kN = 1280, kK = 640;
  Buffer<float> a(random_eighths(kM * kK, 1)), b(random_eighths(kK * kN, 2)), c(kM * kN);
  sgemm<<<dim3(kN / 128, kM / 128), 256>>>(a.get(), b.get(), c.get(), kN, kK);
  finish();
  print_digest("c", c.read());
}
