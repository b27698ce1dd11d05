// CUB's radix sort of 24 keys and values a thread.
#include <cub/block/block_radix_sort.cuh>

#include "common.h"

constexpr int kEach = 24;

__global__ void __launch_bounds__(256) sort_tiles(uint32_t* keys, int* places) {
  using Sort = cub::BlockRadixSort<uint32_t, 256, kEach, int>;
  __shared__ Sort::TempStorage storage;
  const int first = blockIdx.x * 256 * kEach + threadIdx.x;
  uint32_t mine[kEach];
  int origins[kEach];
  for (int i = 0; i < kEach; ++i) mine[i] = keys[origins[i] = first + i * 256];
  Sort(storage).SortBlockedToStriped(mine, origins);
  for (int i = 0; i < kEach; ++i) keys[first + i * 256] = mine[i], places[first + i * 256] = origins[i];
}

int main() {
  constexpr int kBlocks = 264;
  Buffer<uint32_t> keys(random_integers<uint32_t>(kBlocks * 256 * kEach, ~0u, 1));
  Buffer<int> places(kBlocks * 256 * kEach);
  sort_tiles<<<kBlocks, 256>>>(keys.get(), places.get());
  finish();
  print_digest("places", places.read());
}
