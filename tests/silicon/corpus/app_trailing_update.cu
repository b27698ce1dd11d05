// The trailing update of a blocked factorisation in double precision: C -= A * B of depth 64, 4 x 8 results a thread.
#include "common.h"

constexpr int kDepth = 64, kStep = 16;

__global__ void __launch_bounds__(128) update(const double* a, const double* b, double* c, int n) {
  __shared__ double left[kStep][64], right[kStep][64];
  const int row = threadIdx.x % 16, column = threadIdx.x / 16;
  double* const corner = c + (blockIdx.y * 64 + column) * n + blockIdx.x * 64 + row;
  double sums[4][8];
  for (int i = 0; i < 32; ++i) sums[i % 4][i / 4] = corner[i / 4 * 8 * n + i % 4 * 16];
  for (int first = 0; first < kDepth; first += kStep) {
    __syncthreads();
    for (int i = threadIdx.x; i < kStep * 64; i += 128) {
      left[i / 64][i % 64] = a[(first + i / 64) * n + blockIdx.x * 64 + i % 64];
      right[i / 64][i % 64] = b[(first + i / 64) * n + blockIdx.y * 64 + i % 64];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kStep; ++k)
      for (int i = 0; i < 32; ++i) sums[i % 4][i / 4] -= left[k][row + i % 4 * 16] * right[k][column + i / 4 * 8];
  }
  for (int i = 0; i < 32; ++i) corner[i / 4 * 8 * n + i % 4 * 16] = sums[i % 4][i / 4];
}

int main() {
  constexpr int kSize = 2560;
  Buffer<double> a(random_eighths<double>(kSize * kDepth, 1)), b(random_eighths<double>(kSize * kDepth, 2));
  Buffer<double> c(random_eighths<double>(kSize * kSize, 3));
  update<<<dim3(kSize / 64, kSize / 64), 128>>>(a.get(), b.get(), c.get(), kSize);
  finish();
  print_digest("c", c.read());
}
