// Square matrix product straight from global memory, a thread for each result. Argument: side.
#include "common.h"

__global__ void matmul_naive(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 352);
  Buffer<float> a(random_eighths(n * n, 1)), b(random_eighths(n * n, 2)), c(n * n);
  matmul_naive<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a.get(), b.get(), c.get(), n);
  finish();
  print_digest("product", c.read());
}
