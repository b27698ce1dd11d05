// One new token attends to a long cache of keys and values. Sixteen lanes take a row of 128.
#include "tiles.h"

constexpr int kLength = 1024;

__global__ void __launch_bounds__(256) decode(const float* q, const uint4* k, const uint4* v, float* out) {
  const int part = threadIdx.x % 16, group = threadIdx.x / 16;
  float query[8], sums[8] = {}, largest = -1e30f, total = 0;
  for (int i = 0; i < 8; ++i) query[i] = q[blockIdx.x * 128 + part * 8 + i];
  for (int row = group; row < kLength; row += 64) {
    uint4 keys[4], values[4];
    for (int u = 0; u < 4; ++u) {
      keys[u] = k[(blockIdx.x * kLength + row + u * 16) * 16 + part];
      values[u] = v[(blockIdx.x * kLength + row + u * 16) * 16 + part];
    }
#pragma unroll
    for (int u = 0; u < 4; ++u) {
      float score = 0;
      for (int i = 0; i < 8; ++i) score += query[i] * __half2float(reinterpret_cast<__half*>(&keys[u])[i]);
      for (int mask = 1; mask < 16; mask *= 2) score += __shfl_xor_sync(~0u, score, mask);
      const float top = fmaxf(largest, score / 16), fade = __expf(largest - top), weight = __expf(score / 16 - top);
      largest = top;
      total = total * fade + weight;
      for (int i = 0; i < 8; ++i)
        sums[i] = sums[i] * fade + weight * __half2float(reinterpret_cast<__half*>(&values[u])[i]);
    }
  }
  for (int i = 0; i < 8; ++i) out[(blockIdx.x * 256 + threadIdx.x) * 8 + i] = sums[i] / total;
}

int main() {
  constexpr int kHeads = 320;
  Buffer<float> q(random_eighths(kHeads * 128, 1)), out(kHeads * 2048);
  const std::vector<__half> cache = random_halves(kHeads * kLength * 128, 2);
  Buffer<__half> k(cache), v(cache);
  decode<<<kHeads, 256>>>(q.get(), reinterpret_cast<uint4*>(k.get()), reinterpret_cast<uint4*>(v.get()), out.get());
  finish();
  print_approximate("out", out.read());
}
