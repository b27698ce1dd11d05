// C = A * B for square matrices, in tiles that a block stages in shared memory. Argument: rows.
#include "common.h"

constexpr int kTile = 16;

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 128, kTile);
  const std::vector<float> a = sample_values<float>(n * n, 1), b = sample_values<float>(n * n, 2);
  const DeviceArray<float> device_a(a), device_b(b), device_c(n * n);

  matmul<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(device_a.data(), device_b.data(), device_c.data(), n);

  std::vector<float> expected(n * n);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      for (int column = 0; column < n; ++column) expected[row * n + column] += a[row * n + k] * b[k * n + column];
    }
  }
  verify("matmul", device_c.to_host(), expected);
}
