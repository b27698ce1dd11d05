// One step of electromagnetic fields on a staggered plane grid. Argument: side.
#include "common.h"

__global__ void electric(float* ex, float* ey, const float* hz, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
  if (x >= n || y >= n) return;
  if (y > 0) ey[at] -= 0.5f * (hz[at] - hz[at - n]);
  if (x > 0) ex[at] -= 0.5f * (hz[at] - hz[at - 1]);
}

__global__ void magnetic(const float* ex, const float* ey, float* hz, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
  if (x < n - 1 && y < n - 1) hz[at] -= 0.75f * (ex[at + 1] - ex[at] + ey[at + n] - ey[at]);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1200);
  Buffer<float> ex(random_eighths(n * n, 1)), ey(random_eighths(n * n, 2)), hz(random_eighths(n * n, 3));
  const dim3 grid((n + 31) / 32, (n + 7) / 8), block(32, 8);
  electric<<<grid, block>>>(ex.get(), ey.get(), hz.get(), n);
  magnetic<<<grid, block>>>(ex.get(), ey.get(), hz.get(), n);
  finish();
  print_digest("field", hz.read());
}
