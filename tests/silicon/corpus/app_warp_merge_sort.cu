// CUB's merge sort within a warp, of 21 keys and values a thread.
#include <cub/warp/warp_merge_sort.cuh>

#include "common.h"

constexpr int kEach = 21;

struct Greater {
  __device__ bool operator()(float a, float b) const { return a > b; }
};

__global__ void __launch_bounds__(128) sort_scores(const float* scores, int* ranking) {
  using Sort = cub::WarpMergeSort<float, kEach, 32, int>;
  __shared__ Sort::TempStorage storage[4];
  const int lane = threadIdx.x % 32, first = (blockIdx.x * 4 + threadIdx.x / 32) * 32 * kEach;
  float keys[kEach];
  int values[kEach];
  for (int i = 0; i < kEach; ++i) keys[i] = scores[first + (values[i] = i * 32 + lane)];
  Sort(storage[threadIdx.x / 32]).Sort(keys, values, Greater());
  for (int i = 0; i < kEach; ++i) ranking[first + i * 32 + lane] = values[i];
}

int main() {
  constexpr int kBlocks = 2300, kCount = kBlocks * 128 * kEach;
  Buffer<float> scores(random_integers<float>(kCount, 1 << 24, 1));
  Buffer<int> ranking(kCount);
  sort_scores<<<kBlocks, 128>>>(scores.get(), ranking.get());
  finish();
  print_digest("ranking", ranking.read());
}
