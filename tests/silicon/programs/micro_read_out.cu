// When a load that misses L1 passes over its data banks, and who waits for that.
#include "common.h"

constexpr unsigned kWindow = 1 << 17;  // In words: twice what L1 holds.

__device__ unsigned load(const unsigned* from) {
  unsigned value;
  asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(from));
  return value;
}

// Every lane has a line of its own: a stride of 32 words puts them all on one bank, and 33 each on another.
// Each load needs the one before. Passes that come after the fill add to its latency.
__global__ void chain_of_misses(const unsigned* in, unsigned* out, unsigned stride, int rounds) {
  unsigned zero = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) zero = load(in + round * 32 * 33 + threadIdx.x * stride + zero);
  if (zero) *out = zero;
}

// Warp 0 follows a chain of hits. The others miss, or hit, until it has ended.
__global__ void hits_beside(const unsigned* in, unsigned* out, unsigned stride, unsigned step, int rounds) {
  __shared__ volatile unsigned ended;
  if (threadIdx.x == 0) ended = 0;
  __syncthreads();
  unsigned zero = 0;
  if (threadIdx.x < 32) {
#pragma unroll 8
    for (int round = 0; round < rounds; ++round) zero = load(in + 2 * kWindow + zero);
    ended = 1;
  } else {
#pragma unroll 1
    for (unsigned turn = threadIdx.x / 32; ended == 0; turn += step * (blockDim.x / 32 - 1) + zero)
      zero = load(in + turn * 32 * 33 % kWindow + threadIdx.x % 32 * stride);
  }
  if (zero) *out = zero;
}

// Each lane walks along its own line, so that one load in eight misses and the rest wait for the same fill.
template <int kAtOnce>
__global__ void walk_lines(const unsigned* in, unsigned* out, unsigned stride, int words) {
  const unsigned* at = in + threadIdx.x * stride;
  unsigned sum = 0;
#pragma unroll 1
  for (int word = 0; word < words; word += kAtOnce, at += kAtOnce) {
    unsigned values[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) values[i] = load(at + i);
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) sum += values[i];
  }
  if (sum) *out = sum;
}

int main() {
  Buffer<unsigned> data(1 << 22), out(1);
  const auto done = [](const char* what, unsigned stride, int detail) {
    finish(), std::printf("%s, %s %d\n", stride % 32 == 0 ? "one bank" : "all banks", what, detail);
  };
  for (unsigned stride : {32, 33}) chain_of_misses<<<1, 32>>>(data.get(), out.get(), stride, 64), done("a chain of misses, warps", stride, 1);
  for (unsigned stride : {32, 33}) {
    hits_beside<<<1, 160>>>(data.get(), out.get(), stride, 0, 2048), done("hits beside hits, warps", stride, 4);
    for (int warps : {1, 4, 12, 31}) hits_beside<<<1, 32 + 32 * warps>>>(data.get(), out.get(), stride, 1, 2048), done("hits beside misses, warps", stride, warps);
  }
  for (unsigned stride : {1024, 1025}) {
    for (int warps : {1, 4, 16}) walk_lines<16><<<1, 32 * warps>>>(data.get(), out.get(), stride, 512), done("16 words at once, warps", stride, warps);
    walk_lines<4><<<1, 128>>>(data.get(), out.get(), stride, 512), done("4 words at once, warps", stride, 4);
  }
}
