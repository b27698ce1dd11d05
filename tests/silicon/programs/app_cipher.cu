// Two ciphers in counter mode: one adds, rotates and xors; the other looks up tables in shared memory. Argument: blocks.
#include "common.h"

__device__ void mix(unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
  const auto turn = [](unsigned x, int bits) { return x << bits | x >> (32 - bits); };
  a += b, d = turn(d ^ a, 15), c += d, b = turn(b ^ c, 11);
  a += b, d = turn(d ^ a, 9), c += d, b = turn(b ^ c, 5);
}

__global__ void rotating(const unsigned* key, unsigned* out, int rounds, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned s[16];
  for (int k = 0; k < 16; ++k) s[k] = key[k] + (k == 12 ? i : 0);
  for (int round = 0; round < rounds; ++round) {
    for (int k = 0; k < 4; ++k) mix(s[k], s[4 + k], s[8 + k], s[12 + k]);
    for (int k = 0; k < 4; ++k) mix(s[k], s[4 + (k + 1) % 4], s[8 + (k + 2) % 4], s[12 + (k + 3) % 4]);
  }
  for (int k = 0; k < 16; ++k) out[k * n + i] = s[k];
}

__global__ void substituting(const unsigned* key, uint4* out) {
  __shared__ unsigned table[4][256];
  for (int k = 0; k < 4; ++k) table[k][threadIdx.x] = key[k * 256 + threadIdx.x];
  __syncthreads();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned s[4] = {i, i * 3, i * 5, i * 7};
  for (int round = 0; round < 10; ++round) {
    unsigned t[4];
    for (int k = 0; k < 4; ++k) {
      t[k] = table[0][s[k] >> 24] ^ table[1][s[(k + 1) % 4] >> 16 & 255] ^ table[2][s[(k + 2) % 4] >> 8 & 255] ^
             table[3][s[(k + 3) % 4] & 255] ^ key[round * 4 + k];
    }
    for (int k = 0; k < 4; ++k) s[k] = t[k];
  }
  out[i] = {s[0], s[1], s[2], s[3]};
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 131072);
  Buffer<unsigned> key(random_integers<unsigned>(1024, ~0u, 1)), first(16 * n);
  Buffer<uint4> second(n);
  rotating<<<n / 256, 256>>>(key.get(), first.get(), 10, n);
  substituting<<<n / 256, 256>>>(key.get(), second.get());
  finish();
  print_digest("rotating", first.read());
  print_digest("substituting", second.read());
}
