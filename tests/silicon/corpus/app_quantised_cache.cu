// One new token attends to a cache of 8-bit keys and values with a scale for each row. Eight lanes take a row of 128.
#include "common.h"

constexpr int kLength = 512;

__device__ float byte_of(const uint4& row, int i) { return static_cast<int8_t>((&row.x)[i / 4] >> i % 4 * 8); }

__global__ void __launch_bounds__(128)
    attend(const float* q, const uint4* keys, const uint4* values, const float* scales, float* out) {
  const int part = threadIdx.x % 8;
  float query[16], sums[16] = {}, largest = -1e30f, total = 0;
  for (int i = 0; i < 16; ++i) query[i] = q[blockIdx.x * 128 + part * 16 + i] / 512;
#pragma unroll 4
  for (int row = blockIdx.x * kLength + threadIdx.x / 8; row < (blockIdx.x + 1) * kLength; row += 16) {
    const uint4 key = keys[row * 8 + part], value = values[row * 8 + part];
    float score = 0;
    for (int i = 0; i < 16; ++i) score += query[i] * byte_of(key, i);
    for (int step = 1; step < 8; step *= 2) score += __shfl_xor_sync(~0u, score, step);
    score *= scales[row];
    const float most = fmaxf(largest, score), fade = __expf(largest - most), weight = __expf(score - most);
    largest = most, total = total * fade + weight;
    for (int i = 0; i < 16; ++i) sums[i] = sums[i] * fade + weight * byte_of(value, i);
  }
  for (int i = 0; i < 16; ++i) out[(blockIdx.x * 16 + i) * 128 + threadIdx.x] = sums[i] / total;
}

int main() {
  constexpr int kHeads = 1024, kRows = kHeads * kLength;
  Buffer<float> q(random_eighths(kHeads * 128, 1)), scales(random_eighths(kRows, 2)), out(kHeads * 16 * 128);
  Buffer<uint32_t> keys(random_integers<uint32_t>(kRows * 32, ~0u, 3)),
      values(random_integers<uint32_t>(kRows * 32, ~0u, 4));
  attend<<<kHeads, 128>>>(q.get(), reinterpret_cast<uint4*>(keys.get()), reinterpret_cast<uint4*>(values.get()),
                          scales.get(), out.get());
  finish();
  print_approximate("out", out.read());
}
