// FP64 matrix product with 8 x 4 results a thread.
#include "common.h"

__global__ void __launch_bounds__(128) dgemm(const double* a, const double* b, double* c, int n, int depth) {
  __shared__ double left[16][65], right[16][64];
  const int t = threadIdx.x, x = t % 16, y = t / 16;
  double sums[8][4] = {};
  for (int k = 0; k < depth; k += 16) {
    for (int i = 0; i < 8; ++i) {
      left[x][y + 8 * i] = a[(blockIdx.y * 64 + y + 8 * i) * depth + k + x];
      right[t / 64 + 2 * i][t % 64] = b[(k + t / 64 + 2 * i) * n + blockIdx.x * 64 + t % 64];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 16; ++step)
#pragma unroll
      for (int i = 0; i < 32; ++i) sums[i / 4][i % 4] += left[step][y * 8 + i / 4] * right[step][x + i % 4 * 16];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 32; ++i)
    c[(blockIdx.y * 64 + y * 8 + i / 4) * n + blockIdx.x * 64 + x + i % 4 * 16] = sums[i / 4][i % 4];
}

int main() {
  constexpr int kM = 1024, kN = 1024, kK = 560;
  Buffer<double> a(random_eighths<double>(kM * kK, 1)), b(random_eighths<double>(kK * kN, 2)), c(kM * kN);
  dgemm<<<dim3(kN / 64, kM / 64), 128>>>(a.get(), b.get(), c.get(), kN, kK);
  finish();
  print_digest("c", c.read());
}
