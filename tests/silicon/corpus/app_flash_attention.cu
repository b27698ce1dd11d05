// Attention on tensor cores with an online softmax: 16 queries a warp, and heads of 64.
#include "tiles.h"

constexpr int kLength = 2048;

__device__ uint32_t pack(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}

__global__ void __launch_bounds__(128) attend(const __half* q, const __half* k, const __half* v, float* out) {
  __shared__ __align__(16) __half tiles[2][2][64][72];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, head = blockIdx.y * kLength;
  const auto fetch = [&](__half(*tile)[72], const __half* from) {
    for (int i = threadIdx.x; i < 512; i += 128) copy_async(&tile[i / 8][i % 8 * 8], from + i * 8);
  };
  fetch(tiles[1][0], q + (head + blockIdx.x * 64) * 64);
  fetch(tiles[0][0], k + head * 64);
  fetch(tiles[0][1], v + head * 64);
  commit_copies();
  await_copies<0>();
  uint32_t queries[4][4];
  for (int d = 0; d < 4; ++d) load_fragments(queries[d], &tiles[1][0][warp * 16 + lane % 16][d * 16 + lane / 16 * 8]);
  float sums[8][4] = {}, largest[2] = {-1e30f, -1e30f}, total[2] = {};
  for (int step = 0; step < kLength / 64; ++step) {
    await_copies<0>();
    if (step + 1 < kLength / 64) {
      fetch(tiles[~step & 1][0], k + (head + step * 64 + 64) * 64);
      fetch(tiles[~step & 1][1], v + (head + step * 64 + 64) * 64);
    }
    commit_copies();
    float scores[8][4] = {};
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      uint32_t keys[4];
      load_fragments(keys, &tiles[step & 1][0][i % 4 * 16 + lane % 16][i / 4 * 16 + lane / 16 * 8]);
      multiply(scores[i % 4 * 2], queries[i / 4], keys[0], keys[2]);
      multiply(scores[i % 4 * 2 + 1], queries[i / 4], keys[1], keys[3]);
    }
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      float top = largest[row];
      for (int i = 0; i < 16; ++i) top = fmaxf(top, scores[i / 2][row * 2 + i % 2]);
      for (int mask = 1; mask < 4; mask *= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, mask));
      const float fade = exp2f((largest[row] - top) * 0.125f);
      largest[row] = top;
      total[row] *= fade;
      for (int i = 0; i < 16; ++i) {
        float& score = scores[i / 2][row * 2 + i % 2];
        total[row] += score = exp2f((score - top) * 0.125f);
        sums[i / 2][row * 2 + i % 2] *= fade;
      }
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const float *a = scores[i / 4 * 2], *b = scores[i / 4 * 2 + 1];
      const uint32_t weights[4] = {pack(a[0], a[1]), pack(a[2], a[3]), pack(b[0], b[1]), pack(b[2], b[3])};
      uint32_t values[4];
      load_fragments<true>(values, &tiles[step & 1][1][i / 4 * 16 + lane % 16][i % 4 * 16 + lane / 16 * 8]);
      multiply(sums[i % 4 * 2], weights, values[0], values[1]);
      multiply(sums[i % 4 * 2 + 1], weights, values[2], values[3]);
    }
  }
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    for (int mask = 1; mask < 4; mask *= 2) total[row] += __shfl_xor_sync(~0u, total[row], mask);
    for (int i = 0; i < 16; ++i)
      out[(head + blockIdx.x * 64 + warp * 16 + row * 8 + lane / 4) * 64 + i / 2 * 8 + lane % 4 * 2 + i % 2] =
          sums[i / 2][row * 2 + i % 2] / total[row];
  }
}

int main() {
  constexpr int kHeads = 12, kCount = kHeads * kLength * 64;
  Buffer<__half> q(random_halves(kCount, 1)), k(random_halves(kCount, 2)), v(random_halves(kCount, 3));
  Buffer<float> out(kCount);
  attend<<<dim3(kLength / 64, kHeads), 128>>>(q.get(), k.get(), v.get(), out.get());
  finish();
  print_approximate("out", out.read());
}
