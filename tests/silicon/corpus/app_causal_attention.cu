// Causal attention in FP32 with heads of 32. A thread keeps a query and its result, and keys pass through shared
// memory.
#include "common.h"

constexpr int kHead = 32, kTile = 64;

__global__ void __launch_bounds__(kTile)
    attend(const float4* q, const float4* k, const float4* v, float4* out, int length) {
  __shared__ float4 keys[kTile * 8], values[kTile * 8];
  const int first = blockIdx.y * length, query = blockIdx.x * kTile + threadIdx.x;
  float4 mine[8], sum[8] = {};
  for (int i = 0; i < 8; ++i) mine[i] = q[(first + query) * 8 + i];
  float most = -1e30f, total = 0;
  for (int tile = 0; tile <= blockIdx.x; ++tile) {
    __syncthreads();
    for (int i = threadIdx.x; i < kTile * 8; i += kTile)
      keys[i] = k[(first + tile * kTile) * 8 + i], values[i] = v[(first + tile * kTile) * 8 + i];
    __syncthreads();
    for (int j = 0; j < kTile && tile * kTile + j <= query; ++j) {
      float score = 0;
      for (int i = 0; i < 8; ++i) {
        const float4 key = keys[j * 8 + i];
        score += mine[i].x * key.x + mine[i].y * key.y + mine[i].z * key.z + mine[i].w * key.w;
      }
      const float higher = fmaxf(most, score / 8), fade = __expf(most - higher), weight = __expf(score / 8 - higher);
      most = higher, total = total * fade + weight;
      for (int i = 0; i < 8; ++i) {
        const float4 value = values[j * 8 + i];
        sum[i] = {sum[i].x * fade + weight * value.x, sum[i].y * fade + weight * value.y,
                  sum[i].z * fade + weight * value.z, sum[i].w * fade + weight * value.w};
      }
    }
  }
  for (int i = 0; i < 8; ++i)
    out[(first + query) * 8 + i] = {sum[i].x / total, sum[i].y / total, sum[i].z / total, sum[i].w / total};
}

int main() {
  constexpr int kLength = 320, kHeads = 112, kCount = kLength * kHeads * kHead;
  Buffer<float> q(random_eighths(kCount, 1)), k(random_eighths(kCount, 2)), v(random_eighths(kCount, 3)), out(kCount);
  const auto quads = [](const Buffer<float>& buffer) { return reinterpret_cast<float4*>(buffer.get()); };
  attend<<<dim3(kLength / kTile, kHeads), kTile>>>(quads(q), quads(k), quads(v), quads(out), kLength);
  finish();
  print_approximate("out", out.read());
}
