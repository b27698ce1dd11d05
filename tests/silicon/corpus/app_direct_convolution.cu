// A 3 x 3 convolution layer. A thread makes 4 pixels of 16 channels.
#include "common.h"

constexpr int kSide = 64, kPitch = kSide + 2, kIn = 48, kOut = 64;

__global__ void __launch_bounds__(128)
    convolve(const float* __restrict__ image, const float* __restrict__ filters, float* out) {
  __shared__ __align__(16) float weights[kIn * 9][16];
  for (int i = threadIdx.x; i < kIn * 9 * 16; i += 128)
    weights[i / 16][i % 16] = filters[i / 16 * kOut + blockIdx.y * 16 + i % 16];
  __syncthreads();
  const int x = threadIdx.x % 64, y = blockIdx.x * 8 + threadIdx.x / 64 * 4;
  float sums[4][16] = {};
#pragma unroll 1
  for (int channel = 0; channel < kIn; ++channel) {
    float patch[6][3];
    for (int i = 0; i < 18; ++i)
      patch[i / 3][i % 3] = image[((blockIdx.z * kIn + channel) * kPitch + y + i / 3) * kPitch + x + i % 3];
#pragma unroll
    for (int tap = 0; tap < 9; ++tap)
#pragma unroll
      for (int i = 0; i < 64; ++i)
        sums[i % 4][i / 4] += patch[i % 4 + tap / 3][tap % 3] * weights[channel * 9 + tap][i / 4];
  }
#pragma unroll
  for (int i = 0; i < 64; ++i)
    out[((blockIdx.z * kOut + blockIdx.y * 16 + i / 4) * kSide + y + i % 4) * kSide + x] = fmaxf(sums[i % 4][i / 4], 0);
}

int main() {
  constexpr int kImages = 9;
  Buffer<float> image(random_eighths(kImages * kIn * kPitch * kPitch, 1)), filters(random_eighths(kIn * 9 * kOut, 2)),
      out(kImages * kOut * kSide * kSide);
  convolve<<<dim3(kSide / 8, kOut / 16, kImages), 128>>>(image.get(), filters.get(), out.get());
  finish();
  print_digest("out", out.read());
}
