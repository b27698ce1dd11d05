// Matrix product with a 4x4 patch of results in each thread's registers. Argument: side (a multiple of 64).
#include "common.h"

__global__ void gemm_registers(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][65], right[16][64];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sum[4][4] = {};
  for (int base = 0; base < n; base += 16) {
    for (int i = 0; i < 4; ++i) {
      left[x][y + 16 * i] = a[(blockIdx.y * 64 + y + 16 * i) * n + base + x];
      right[y][x + 16 * i] = b[(base + y) * n + blockIdx.x * 64 + x + 16 * i];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sum[i][j] += left[k][y * 4 + i] * right[k][x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 512);
  Buffer<float> a(random_eighths(n * n, 1)), b(random_eighths(n * n, 2)), c(n * n);
  gemm_registers<<<dim3(n / 64, n / 64), 256>>>(a.get(), b.get(), c.get(), n);
  finish();
  print_digest("c", c.read());
}
