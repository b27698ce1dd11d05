// Binary search of a sorted table, then compaction of the hits through one counter. Argument: queries.
#include <algorithm>

#include "common.h"

__global__ void search(const unsigned* table, int size, const unsigned* queries, int* found, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned key = queries[i];
  int low = 0, high = size;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (table[middle] < key) low = middle + 1;
    else high = middle;
  }
  found[i] = low < size && table[low] == key ? low : -1;
}

__global__ void compact(const int* found, int* hits, int* count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && found[i] >= 0) hits[atomicAdd(count, 1)] = found[i];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 300000), size = 1 << 20;
  auto keys = random_integers<unsigned>(size, 1 << 22, 1);
  std::sort(keys.begin(), keys.end());
  Buffer<unsigned> table(keys), queries(random_integers<unsigned>(n, 1 << 22, 2));
  Buffer<int> found(n), hits(n), count(1);
  search<<<(n + 255) / 256, 256>>>(table.get(), size, queries.get(), found.get(), n);
  compact<<<(n + 255) / 256, 256>>>(found.get(), hits.get(), count.get(), n);
  finish();
  auto all = hits.read();
  std::sort(all.begin(), all.end());
  print_digest("hits", all);
}
