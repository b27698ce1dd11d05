// A separable Gaussian blur: rows and then columns, through shared tiles. Argument: side.
#include "common.h"

constexpr int kRadius = 8, kSpan = 128;
__constant__ float taps[2 * kRadius + 1];

__global__ void blur_rows(const float* in, float* out, int n) {
  __shared__ float line[kSpan + 2 * kRadius];
  const int left = blockIdx.x * kSpan, y = blockIdx.y;
  for (int i = threadIdx.x; i < kSpan + 2 * kRadius; i += kSpan) line[i] = in[y * n + min(max(left + i - kRadius, 0), n - 1)];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * kRadius; ++k) sum += taps[k] * line[threadIdx.x + k];
  out[y * n + left + threadIdx.x] = sum;
}

__global__ void blur_columns(const float* in, float* out, int n) {
  __shared__ float tile[64 + 2 * kRadius][32];
  const int x = blockIdx.x * 32 + threadIdx.x, top = blockIdx.y * 64;
  for (int i = threadIdx.y; i < 64 + 2 * kRadius; i += 8) tile[i][threadIdx.x] = in[min(max(top + i - kRadius, 0), n - 1) * n + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 64; y += 8) {
    float sum = 0;
    for (int k = 0; k <= 2 * kRadius; ++k) sum += taps[k] * tile[y + k][threadIdx.x];
    out[(top + y) * n + x] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1280);
  CHECK(cudaMemcpyToSymbol(taps, random_eighths(2 * kRadius + 1, 1).data(), sizeof(taps)));
  Buffer<float> image(random_eighths(n * n, 2)), between(n * n);
  blur_rows<<<dim3(n / kSpan, n), kSpan>>>(image.get(), between.get(), n);
  blur_columns<<<dim3(n / 32, n / 64), dim3(32, 8)>>>(between.get(), image.get(), n);
  finish();
  print_digest("image", image.read());
}
