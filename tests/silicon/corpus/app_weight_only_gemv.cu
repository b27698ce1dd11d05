// A vector of eight tokens times a matrix of 4-bit weights, unpacked to halves.
#include "tiles.h"

constexpr int kRows = 8192, kColumns = 4096;

__global__ void __launch_bounds__(128)
    gemv(const uint32_t* __restrict__ weights, const uint4* __restrict__ tokens, float* out) {
  const int row = (blockIdx.x * 4 + threadIdx.x / 32) * 4, lane = threadIdx.x % 32;
  float sums[4][8] = {};
  for (int word = lane; word < kColumns / 8; word += 32) {
    __half2 w[4][4];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const uint32_t bits = (weights[(row + i / 4) * (kColumns / 8) + word] >> i % 4 * 4 & 0x000f000f) | 0x64006400;
      w[i / 4][i % 4] = *reinterpret_cast<const __half2*>(&bits) - __float2half2_rn(1032);
    }
#pragma unroll
    for (int token = 0; token < 8; ++token) {
      const uint4 packed = tokens[token * (kColumns / 8) + word];
      const __half2* x = reinterpret_cast<const __half2*>(&packed);
      for (int r = 0; r < 4; ++r) {
        const __half2 sum = __hfma2(w[r][3], x[3], __hfma2(w[r][2], x[2], __hfma2(w[r][1], x[1], w[r][0] * x[0])));
        sums[r][token] += __low2float(sum) + __high2float(sum);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    float sum = sums[i / 8][i % 8];
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
    if (lane == 0) out[row * 8 + i] = sum;
  }
}

int main() {
  Buffer<uint32_t> weights(random_integers<uint32_t>(kRows * kColumns / 8, ~0u, 1));
  Buffer<__half> tokens(random_halves(8 * kColumns, 2));
  Buffer<float> out(kRows * 8);
  gemv<<<kRows / 16, 128>>>(weights.get(), reinterpret_cast<uint4*>(tokens.get()), out.get());
  finish();
  print_digest("out", out.read());
}
