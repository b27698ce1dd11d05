// Complex FP32 matrix product, 4 x 8 results a thread.
#include "common.h"

__global__ void __launch_bounds__(128) cgemm(const float2* a, const float2* b, float2* c, int n, int depth) {
  __shared__ float2 left[8][66], right[8][64];
  const int t = threadIdx.x, x = t % 8, y = t / 8 * 4;
  float2 sums[4][8] = {};
  for (int k = 0; k < depth; k += 8) {
    for (int i = t; i < 512; i += 128) {
      left[i % 8][i / 8] = a[(blockIdx.y * 64 + i / 8) * depth + k + i % 8];
      right[i / 64][i % 64] = b[(k + i / 64) * n + blockIdx.x * 64 + i % 64];
    }
    __syncthreads();
#pragma unroll 2
    for (int step = 0; step < 8; ++step)
#pragma unroll
      for (int i = 0; i < 32; ++i) {
        const float2 p = left[step][y + i / 8], q = right[step][x + i % 8 * 8];
        float2& sum = sums[i / 8][i % 8];
        sum = {fmaf(-p.y, q.y, fmaf(p.x, q.x, sum.x)), fmaf(p.y, q.x, fmaf(p.x, q.y, sum.y))};
      }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 32; ++i)
    c[(blockIdx.y * 64 + y + i / 8) * n + blockIdx.x * 64 + x + i % 8 * 8] = sums[i / 8][i % 8];
}

int main() {
  constexpr int kN = 1024, kK = 224;
  Buffer<float> a(random_eighths(2 * kN * kK, 1)), b(random_eighths(2 * kK * kN, 2)), c(2 * kN * kN);
  cgemm<<<dim3(kN / 64, kN / 64), 128>>>(reinterpret_cast<float2*>(a.get()), reinterpret_cast<float2*>(b.get()),
                                         reinterpret_cast<float2*>(c.get()), kN, kK);
  finish();
  print_digest("c", c.read());
}
