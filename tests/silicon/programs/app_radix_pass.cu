// One stable pass of a radix sort on four bits: count by block, then rank with ballots and scatter. Argument: keys.
#include "common.h"

__global__ void count_digits(const unsigned* keys, unsigned* counts) {
  __shared__ unsigned local[16];
  if (threadIdx.x < 16) local[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&local[keys[blockIdx.x * 256 + threadIdx.x] & 15], 1);
  __syncthreads();
  if (threadIdx.x < 16) counts[threadIdx.x * gridDim.x + blockIdx.x] = local[threadIdx.x];
}

__global__ void scatter(const unsigned* keys, const unsigned* starts, unsigned* sorted) {
  __shared__ unsigned by_warp[8][16];
  const unsigned key = keys[blockIdx.x * 256 + threadIdx.x], digit = key & 15, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x < 128) by_warp[threadIdx.x / 16][threadIdx.x % 16] = 0;
  __syncthreads();
  unsigned peers = ~0u;
  for (int bit = 0; bit < 4; ++bit) {
    const unsigned set = __ballot_sync(~0u, digit >> bit & 1);
    peers &= digit >> bit & 1 ? set : ~set;
  }
  unsigned rank = __popc(peers & ((1u << lane) - 1));
  if (rank == 0) by_warp[warp][digit] = __popc(peers);
  __syncthreads();
  for (unsigned earlier = 0; earlier < warp; ++earlier) rank += by_warp[earlier][digit];
  sorted[starts[digit * gridDim.x + blockIdx.x] + rank] = key;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1 << 20), blocks = n / 256;
  Buffer<unsigned> keys(random_integers<unsigned>(n, ~0u, 1)), counts(16 * blocks), sorted(n);
  count_digits<<<blocks, 256>>>(keys.get(), counts.get());
  std::vector<unsigned> offsets = counts.read();
  unsigned sum = 0;
  for (unsigned& offset : offsets) sum += offset, offset = sum - offset;
  scatter<<<blocks, 256>>>(keys.get(), Buffer<unsigned>(offsets).get(), sorted.get());
  finish();
  print_digest("sorted", sorted.read());
}
