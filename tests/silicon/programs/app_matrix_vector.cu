// A matrix times a vector, by rows and by columns, a thread for each result. Argument: side.
#include "common.h"

__global__ void by_rows(const float* a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
  y[i] = sum;
}

__global__ void by_columns(const float* a, const float* x, float* y, int n) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[i * n + j] * x[i];
  y[j] = sum;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1536);
  Buffer<float> a(random_eighths(n * n, 1)), x(random_eighths(n, 2)), rows(n), columns(n);
  by_rows<<<n / 128, 128>>>(a.get(), x.get(), rows.get(), n);
  by_columns<<<n / 128, 128>>>(a.get(), x.get(), columns.get(), n);
  finish();
  print_digest("rows", rows.read());
  print_digest("columns", columns.read());
}
