// Nucleus sampling: a block sorts a row's 8,192 probabilities with their tokens, and counts those within a mass.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>

#include "common.h"

constexpr int kEach = 32;

__global__ void __launch_bounds__(256) nucleus(const int* weights, int mass, int* kept) {
  using Sort = cub::BlockRadixSort<unsigned short, 256, kEach, short>;
  using Scan = cub::BlockScan<int, 256>;
  __shared__ union {
    Sort::TempStorage sort;
    Scan::TempStorage scan;
  } shared;
  unsigned short keys[kEach];
  short tokens[kEach];
  for (int i = 0; i < kEach; ++i) {
    tokens[i] = i * 256 + threadIdx.x;
    keys[i] = weights[blockIdx.x * kEach * 256 + tokens[i]];
  }
  Sort(shared.sort).SortDescending(keys, tokens);
  __syncthreads();
  int sums[kEach];
  for (int i = 0; i < kEach; ++i) sums[i] = keys[i];
  Scan(shared.scan).ExclusiveSum(sums, sums);
  for (int i = 0; i < kEach; ++i)
    if (sums[i] < mass) kept[(blockIdx.x * 256 + threadIdx.x) * kEach + i] = tokens[i];
}

int main() {
  constexpr int kRows = 528;
  Buffer<int> weights(random_integers<int>(kRows * kEach * 256, 1 << 16, 1)), kept(kRows * kEach * 256);
  nucleus<<<kRows, 256>>>(weights.get(), 1 << 25, kept.get());
  finish();
  print_digest("kept", kept.read());
}
