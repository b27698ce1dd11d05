// The largest element and its place in one launch: the last block to finish combines the others. Argument: elements.
#include "common.h"

using Key = unsigned long long;
constexpr int kThreads = 256;

__device__ Key largest_of_block(Key key) {
  __shared__ Key keys[kThreads];
  keys[threadIdx.x] = key;
  __syncthreads();
  for (int half = kThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) keys[threadIdx.x] = max(keys[threadIdx.x], keys[threadIdx.x + half]);
    __syncthreads();
  }
  return keys[0];
}

__global__ void find_largest(const unsigned* values, volatile Key* partial, unsigned* finished, int n) {
  __shared__ bool is_last;
  Key key = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) key = max(key, Key{values[i]} << 32 | i);
  key = largest_of_block(key);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = key;
    __threadfence();
    is_last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  for (int i = threadIdx.x; i < gridDim.x; i += kThreads) key = max(key, Key{partial[i]});
  key = largest_of_block(key);
  if (threadIdx.x == 0) partial[0] = key;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 4000000), blocks = 1024;
  Buffer<unsigned> values(random_integers<unsigned>(n, ~0u, 1)), finished(1);
  Buffer<Key> partial(blocks);
  find_largest<<<blocks, kThreads>>>(values.get(), partial.get(), finished.get(), n);
  finish();
  std::printf("largest %016llx\n", partial.read()[0]);
}
