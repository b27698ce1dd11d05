// What a launch pays for its first reads of constant memory, and which SMs share that cost.
#include "common.h"

constexpr int kWords = 16384;
__constant__ unsigned table[kWords];

// The words are zero, so each load waits for the last and goes `gap` bytes further.
__global__ void walk(unsigned* out, unsigned gap, int hops, int rounds) {
  unsigned sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    unsigned at = sum + threadIdx.y;
#pragma unroll 1
    for (int i = 0; i < hops; ++i) at += table[at] + gap / 4;
    sum = at - hops * (gap / 4);
  }
  if (sum == 1) *out = sum;
}

// No load waits for another, and all lanes read the same word.
__global__ void sum_up(unsigned* out, int words) {
  unsigned sum = threadIdx.x;
  for (int i = 0; i < words; ++i) sum = sum * 3 + table[i];
  if (sum == 12345) *out = sum;
}

// Each of `lanes` lanes reads a line of its own, among `lines` that a first round has brought near.
__global__ void scatter(unsigned* out, unsigned lanes, unsigned lines) {
  unsigned at = threadIdx.x / 32 * 32 + threadIdx.x % lanes;
#pragma unroll 1
  for (int i = 0; i < 256; ++i) at += table[at * 7 % lines * 16] + lanes;
  if (at == 1) *out = at;
}

// The words are operands of the arithmetic.
template <int Words, int Gap>
__global__ void operands(unsigned* out) {
  unsigned sum = threadIdx.x;
#pragma unroll
  for (int i = 0; i < Words; ++i) sum = sum * 3 + table[i * Gap / 4];
  if (sum == 12345) *out = sum;
}

int main() {
  Buffer<unsigned> out(1);
  for (int blocks : {1, 132}) {
    const auto done = [&](const char* what, int detail) { finish(), std::printf("%d blocks, %s %d\n", blocks, what, detail); };
    for (int gap : {0, 64, 128, 256, 512, 1024})
      walk<<<blocks, 32>>>(out.get(), gap, 32, 1), done("32 dependent loads, bytes apart", gap);
    for (int hops : {1, 8, 128}) walk<<<blocks, 32>>>(out.get(), 64, hops, 1), done("dependent loads of lines", hops);
    walk<<<blocks, 32>>>(out.get(), 64, 128, 3), done("128 lines, rounds", 3);
    for (int words : {16, 256, 2048}) sum_up<<<blocks, 32>>>(out.get(), words), done("a loop over words", words);
    operands<32, 4><<<blocks, 32>>>(out.get()), done("32 operands, bytes apart", 4);
    operands<32, 64><<<blocks, 32>>>(out.get()), done("32 operands, bytes apart", 64);
    operands<32, 256><<<blocks, 32>>>(out.get()), done("32 operands, bytes apart", 256);
  }
  for (int warps : {1, 16}) {
    for (unsigned lanes : {1, 8, 32}) {
      scatter<<<1, 32 * warps>>>(out.get(), lanes, 256);
      finish();
      std::printf("%d warps read 16 KiB, lines a load %u\n", warps, lanes);
    }
  }
}
