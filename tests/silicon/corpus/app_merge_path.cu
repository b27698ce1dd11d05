// Merges two sorted arrays. A block finds its diagonal by bisection, and each thread its own within the tile.
#include "common.h"

constexpr int kEach = 11, kTile = 128 * kEach;

__device__ int split(const int* a, int a_count, const int* b, int b_count, int diagonal) {
  int low = max(0, diagonal - b_count), high = min(diagonal, a_count);
  while (low < high) {
    const int middle = (low + high) / 2;
    a[middle] <= b[diagonal - 1 - middle] ? low = middle + 1 : high = middle;
  }
  return low;
}

__global__ void __launch_bounds__(128) merge(const int* a, const int* b, int* out, int n) {
  __shared__ int tile[kTile + 1], ends[2];
  const int t = threadIdx.x, first = blockIdx.x * kTile;
  if (t < 2) ends[t] = split(a, n, b, n, first + t * kTile);
  __syncthreads();
  const int from_a = ends[1] - ends[0];
  for (int i = t; i < kTile; i += 128) tile[i] = i < from_a ? a[ends[0] + i] : b[first - ends[0] + i - from_a];
  __syncthreads();
  int i = split(tile, from_a, tile + from_a, kTile - from_a, t * kEach), j = from_a + t * kEach - i, mine[kEach];
#pragma unroll
  for (int& value : mine) value = j >= kTile || (i < from_a && tile[i] <= tile[j]) ? tile[i++] : tile[j++];
  __syncthreads();
  for (int k = 0; k < kEach; ++k) tile[t * kEach + k] = mine[k];
  __syncthreads();
  for (int k = t; k < kTile; k += 128) out[first + k] = tile[k];
}

std::vector<int> rising(int count, uint64_t seed) {
  std::vector<int> values = random_integers<int>(count, 100, seed);
  for (int i = 1; i < count; ++i) values[i] += values[i - 1];
  return values;
}

int main() {
  constexpr int kBlocks = 8000, kCount = kBlocks * kTile / 2;
  Buffer<int> a(rising(kCount, 1)), b(rising(kCount, 2)), out(2 * kCount);
  merge<<<kBlocks, 128>>>(a.get(), b.get(), out.get(), kCount);
  finish();
  print_digest("out", out.read());
}
