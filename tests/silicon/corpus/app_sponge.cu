// A permutation of 25 words of 64 bits in the manner of Keccak, one for each thread.
#include "common.h"

__device__ uint64_t rotated(uint64_t x, int by) { return x << by | x >> (-by & 63); }

__global__ void __launch_bounds__(128) absorb(uint64_t* digests, int rounds) {
  const int thread = blockIdx.x * 128 + threadIdx.x;
  uint64_t a[25] = {digests[thread], 6};
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    uint64_t parity[5], b[25];
    for (int x = 0; x < 5; ++x) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
    for (int i = 0; i < 25; ++i)
      b[i / 5 + (2 * i + 3 * (i / 5)) % 5 * 5] =
          rotated(a[i] ^ parity[(i + 4) % 5] ^ rotated(parity[(i + 1) % 5], 1), i * (i + 1) / 2 % 64);
#pragma unroll
    for (int i = 0; i < 25; ++i) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
    a[0] ^= 0x9e3779b97f4a7c15 * round;
  }
  digests[thread] = a[0] ^ a[1];
}

int main() {
  constexpr int kBlocks = 660;
  Buffer<uint64_t> digests(random_integers<uint64_t>(kBlocks * 128, ~0u, 1));
  absorb<<<kBlocks, 128>>>(digests.get(), 56);
  finish();
  print_digest("digests", digests.read());
}
