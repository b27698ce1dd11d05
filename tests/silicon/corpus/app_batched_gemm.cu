// Many FP32 products of 96 x 96, a block for each, with 6 x 12 results a thread.
#include "common.h"

constexpr int kSide = 96, kStep = 16;

__global__ void __launch_bounds__(128) multiply_batch(const float* a, const float* b, float* c) {
  __shared__ float left[kSide][kStep + 1], right[kStep][kSide];
  const int t = threadIdx.x, first = blockIdx.x * kSide * kSide;
  float sums[6][12] = {};
  for (int k = 0; k < kSide; k += kStep) {
    for (int i = t; i < kSide * kStep; i += 128) {
      left[i / kStep][i % kStep] = a[first + i / kStep * kSide + k + i % kStep];
      right[i / kSide][i % kSide] = b[first + k * kSide + i];
    }
    __syncthreads();
#pragma unroll 4
    for (int step = 0; step < kStep; ++step)
#pragma unroll
      for (int i = 0; i < 72; ++i)
        sums[i / 12][i % 12] += left[t / 8 + i / 12 * 16][step] * right[step][t % 8 + i % 12 * 8];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 72; ++i) c[first + (t / 8 + i / 12 * 16) * kSide + t % 8 + i % 12 * 8] = sums[i / 12][i % 12];
}

int main() {
  constexpr int kBatch = 1000, kCount = kBatch * kSide * kSide;
  Buffer<float> a(random_eighths(kCount, 1)), b(random_eighths(kCount, 2)), c(kCount);
  multiply_batch<<<kBatch, 128>>>(a.get(), b.get(), c.get());
  finish();
  print_digest("c", c.read());
}
