// Attention scores of four heads against one paged cache of FP16 keys. Eight lanes share a key.
#include <numeric>

#include "tiles.h"

constexpr int kPage = 16, kHead = 128, kPagesEach = 72;

__global__ void __launch_bounds__(128)
    score_pages(const float* queries, const uint4* keys, const int* pages, float4* scores) {
  const int part = threadIdx.x % 8, token = threadIdx.x / 8;
  float query[4][16];
  for (int i = 0; i < 64; ++i) query[i / 16][i % 16] = queries[(blockIdx.x * 4 + i / 16) * kHead + part * 16 + i % 16];
#pragma unroll 2
  for (int page = blockIdx.x * kPagesEach; page < (blockIdx.x + 1) * kPagesEach; ++page) {
    const uint4* const key = keys + (pages[page] * kPage + token) * (kHead / 8) + part * 2;
    const uint4 packed[2] = {key[0], key[1]};
    float sums[4] = {};
#pragma unroll
    for (int i = 0; i < 64; ++i)
      sums[i % 4] += query[i % 4][i / 4] * __half2float(reinterpret_cast<const __half*>(packed)[i / 4]);
    for (int i = 0; i < 12; ++i) sums[i % 4] += __shfl_xor_sync(~0u, sums[i % 4], 1 << i / 4);
    if (part == 0) scores[page * kPage + token] = {sums[0], sums[1], sums[2], sums[3]};
  }
}

int main() {
  constexpr int kSequences = 384, kPages = kSequences * kPagesEach;
  std::vector<int> order(kPages);
  std::iota(order.begin(), order.end(), 0);
  Random random{1};
  for (int i = 1; i < kPages; ++i) std::swap(order[i], order[random.next() % (i + 1)]);
  Buffer<int> pages(order);
  Buffer<__half> keys(random_halves(kPages * kPage * kHead, 2));
  Buffer<float> queries(random_eighths(kSequences * 4 * kHead, 3)), scores(kPages * kPage * 4);
  score_pages<<<kSequences, 128>>>(queries.get(), reinterpret_cast<uint4*>(keys.get()), pages.get(),
                                   reinterpret_cast<float4*>(scores.get()));
  finish();
  print_digest("scores", scores.read());
}
