// CUB's merge sort of 64-bit keys, 17 a thread.
#include <cub/block/block_merge_sort.cuh>

#include "common.h"

constexpr int kEach = 17;

struct Less {
  __device__ bool operator()(uint64_t a, uint64_t b) const { return a < b; }
};

__global__ void __launch_bounds__(256) merge_tiles(uint64_t* keys) {
  using Sort = cub::BlockMergeSort<uint64_t, 256, kEach>;
  __shared__ Sort::TempStorage storage;
  keys += blockIdx.x * 256 * kEach;
  uint64_t mine[kEach];
  for (int i = 0; i < kEach; ++i) mine[i] = keys[i * 256 + threadIdx.x];
  Sort(storage).Sort(mine, Less());
  for (int i = 0; i < kEach; ++i) keys[threadIdx.x * kEach + i] = mine[i];
}

int main() {
  constexpr int kBlocks = 520;
  Buffer<uint64_t> keys(random_integers<uint64_t>(kBlocks * 256 * kEach, ~0u, 1));
  merge_tiles<<<kBlocks, 256>>>(keys.get());
  finish();
  print_digest("keys", keys.read());
}
