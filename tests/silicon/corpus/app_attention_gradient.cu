// The gradient of attention's values in FP32. A thread keeps one key and its value's gradient in registers.
#include "common.h"

constexpr int kWidth = 32, kTile = 32;

__global__ void __launch_bounds__(64)
    gradient(const float* q, const float* k, const float* outer, const float* norms, float* dv, int length) {
  __shared__ __align__(16) float queries[kTile][kWidth], outers[kTile][kWidth], logs[kTile];
  const int head = blockIdx.y * length, mine = (head + blockIdx.x * 64 + threadIdx.x) * kWidth;
  float key[kWidth], sums[kWidth] = {};
  for (int i = 0; i < kWidth; ++i) key[i] = k[mine + i] * 0.0625f;
  for (int first = head; first < head + length; first += kTile) {
    __syncthreads();
    for (int i = threadIdx.x; i < kTile * kWidth; i += 64) {
      queries[i / kWidth][i % kWidth] = q[first * kWidth + i];
      outers[i / kWidth][i % kWidth] = outer[first * kWidth + i];
    }
    if (threadIdx.x < kTile) logs[threadIdx.x] = norms[first + threadIdx.x];
    __syncthreads();
#pragma unroll 2
    for (int j = 0; j < kTile; ++j) {
      float score = -logs[j];
      for (int i = 0; i < kWidth; ++i) score += key[i] * queries[j][i];
      const float weight = __expf(score);
      for (int i = 0; i < kWidth; ++i) sums[i] += weight * outers[j][i];
    }
  }
  for (int i = 0; i < kWidth; ++i) dv[mine + i] = sums[i];
}

int main() {
  constexpr int kHeads = 48, kLength = 448, kAll = kHeads * kLength * kWidth;
  Buffer<float> q(random_eighths(kAll, 1)), k(random_eighths(kAll, 2)), outer(random_eighths(kAll, 3));
  Buffer<float> norms(random_eighths(kHeads * kLength, 4)), dv(kAll);
  gradient<<<dim3(kLength / 64, kHeads), 64>>>(q.get(), k.get(), outer.get(), norms.get(), dv.get(), kLength);
  finish();
  print_approximate("dv", dv.read());
}
