// Attention with a running softmax: a thread for each query, and tiles of keys and values in shared memory. Argument: heads.
#include "common.h"

constexpr int kTokens = 128, kWidth = 16, kTile = 32;

__global__ void attend(const float* queries, const float* keys, const float* values, float* out) {
  __shared__ float key[kTile][kWidth], value[kTile][kWidth];
  const int head = blockIdx.x * kTokens * kWidth, mine = head + threadIdx.x * kWidth;
  float query[kWidth], sum[kWidth] = {}, most = -1e30f, total = 0;
  for (int d = 0; d < kWidth; ++d) query[d] = queries[mine + d];
  for (int first = 0; first < kTokens; first += kTile) {
    for (int i = threadIdx.x; i < kTile * kWidth; i += blockDim.x) {
      key[i / kWidth][i % kWidth] = keys[head + first * kWidth + i];
      value[i / kWidth][i % kWidth] = values[head + first * kWidth + i];
    }
    __syncthreads();
    for (int j = 0; j < kTile; ++j) {
      float score = 0;
      for (int d = 0; d < kWidth; ++d) score += query[d] * key[j][d];
      const float next = fmaxf(most, score), shrink = __expf(most - next), weight = __expf(score - next);
      total = total * shrink + weight, most = next;
      for (int d = 0; d < kWidth; ++d) sum[d] = sum[d] * shrink + weight * value[j][d];
    }
    __syncthreads();
  }
  for (int d = 0; d < kWidth; ++d) out[mine + d] = sum[d] / total;
}

int main(int argc, char** argv) {
  const int heads = argument(argc, argv, 1, 200), size = heads * kTokens * kWidth;
  Buffer<float> queries(random_eighths(size, 1)), keys(random_eighths(size, 2)), values(random_eighths(size, 3)), out(size);
  attend<<<heads, kTokens>>>(queries.get(), keys.get(), values.get(), out.get());
  finish();
  print_approximate("out", out.read());
}
