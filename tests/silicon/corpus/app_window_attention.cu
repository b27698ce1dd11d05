// Attention over a sliding window in FP32. A thread keeps its query and its result in registers.
#include "common.h"

constexpr int kHead = 32, kWindow = 128;

__global__ void __launch_bounds__(128)
    attend(const float4* queries, const float4* keys, const float4* values, float4* out) {
  __shared__ float4 key_tile[32][kHead / 4], value_tile[32][kHead / 4];
  const int token = blockIdx.x * 128 + threadIdx.x;
  float4 query[kHead / 4], sum[kHead / 4] = {};
  for (int d = 0; d < kHead / 4; ++d) query[d] = queries[token * (kHead / 4) + d];
  float most = -1e30f, weight = 0;
  for (int first = max(0, int(blockIdx.x) * 128 - kWindow); first < (blockIdx.x + 1) * 128; first += 32) {
    __syncthreads();
    for (int i = threadIdx.x; i < 32 * kHead / 4; i += 128) {
      key_tile[i / 8][i % 8] = keys[first * (kHead / 4) + i];
      value_tile[i / 8][i % 8] = values[first * (kHead / 4) + i];
    }
    __syncthreads();
    for (int j = 0; j < 32; ++j) {
      if (first + j > token || first + j <= token - kWindow) continue;
      float score = 0;
#pragma unroll
      for (int d = 0; d < kHead / 4; ++d) {
        const float4 k = key_tile[j][d];
        score += query[d].x * k.x + query[d].y * k.y + query[d].z * k.z + query[d].w * k.w;
      }
      const float next = fmaxf(most, score), old = __expf(most - next), fresh = __expf(score - next);
      most = next, weight = weight * old + fresh;
#pragma unroll
      for (int d = 0; d < kHead / 4; ++d) {
        const float4 v = value_tile[j][d], s = sum[d];
        sum[d] = {s.x * old + fresh * v.x, s.y * old + fresh * v.y, s.z * old + fresh * v.z, s.w * old + fresh * v.w};
      }
    }
  }
  for (int d = 0; d < kHead / 4; ++d)
    out[token * (kHead / 4) + d] = {sum[d].x / weight, sum[d].y / weight, sum[d].z / weight, sum[d].w / weight};
}

int main() {
  constexpr int kTokens = 32768;
  Buffer<float> q(random_eighths(kTokens * kHead, 1)), k(random_eighths(kTokens * kHead, 2)),
      v(random_eighths(kTokens * kHead, 3)), out(kTokens * kHead);
  const auto quads = [](Buffer<float>& buffer) { return reinterpret_cast<float4*>(buffer.get()); };
  attend<<<kTokens / 128, 128>>>(quads(q), quads(k), quads(v), quads(out));
  finish();
  print_approximate("out", out.read());
}
