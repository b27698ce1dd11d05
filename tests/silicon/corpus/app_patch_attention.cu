// Attention within an image's windows of 7 x 7 patches, with a learnt bias. A thread keeps all 49 scores in registers.
#include "common.h"

constexpr int kPatches = 49, kWidth = 32;

__global__ void __launch_bounds__(64)
    attend(const float* q, const float* k, const float* v, const float* bias, float* out) {
  __shared__ __align__(16) float keys[kPatches][kWidth], values[kPatches][kWidth];
  const int first = blockIdx.x * kPatches * kWidth;
  for (int i = threadIdx.x; i < kPatches * kWidth; i += 64) {
    keys[i / kWidth][i % kWidth] = k[first + i];
    values[i / kWidth][i % kWidth] = v[first + i];
  }
  __syncthreads();
  if (threadIdx.x >= kPatches) return;
  float scores[kPatches], largest = -1e30f, total = 0;
  for (int j = 0; j < kPatches; ++j) scores[j] = bias[(blockIdx.x % 6 * kPatches + j) * kPatches + threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < kWidth; i += 4) {
    const float4 x = *reinterpret_cast<const float4*>(q + first + threadIdx.x * kWidth + i);
#pragma unroll
    for (int j = 0; j < kPatches; ++j)
      scores[j] += x.x * keys[j][i] + x.y * keys[j][i + 1] + x.z * keys[j][i + 2] + x.w * keys[j][i + 3];
  }
  for (const float score : scores) largest = fmaxf(largest, score);
  for (float& score : scores) total += score = __expf((score - largest) * 0.125f);
#pragma unroll 1
  for (int i = 0; i < kWidth; i += 4) {
    float sums[4] = {};
#pragma unroll
    for (int j = 0; j < kPatches * 4; ++j) sums[j % 4] += scores[j / 4] * values[j / 4][i + j % 4];
    *reinterpret_cast<float4*>(out + first + threadIdx.x * kWidth + i) = {sums[0] / total, sums[1] / total,
                                                                          sums[2] / total, sums[3] / total};
  }
}

int main() {
  constexpr int kWindows = 1536, kAll = kWindows * kPatches * kWidth;
  Buffer<float> q(random_eighths(kAll, 1)), k(random_eighths(kAll, 2)), v(random_eighths(kAll, 3)), out(kAll);
  Buffer<float> bias(random_eighths(6 * kPatches * kPatches, 4));
  attend<<<kWindows, 64>>>(q.get(), k.get(), v.get(), bias.get(), out.get());
  finish();
  print_approximate("out", out.read());
}
