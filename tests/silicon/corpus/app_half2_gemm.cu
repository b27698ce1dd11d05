// An FP16 product without tensor cores: paired multiply-adds on 8 x 16 results a thread.
#include "tiles.h"

constexpr int kStep = 16;

__global__ void __launch_bounds__(128) product(const __half* a, const __half2* b, __half2* c, int n, int depth) {
  __shared__ __align__(16) __half left[kStep][128];
  __shared__ __align__(16) __half2 right[kStep][64];
  const int row = threadIdx.x / 8 * 8, column = threadIdx.x % 8 * 4;
  __half2 sums[8][8] = {};
  for (int first = 0; first < depth; first += kStep) {
    __syncthreads();
    for (int i = threadIdx.x; i < kStep * 16; i += 128) {
      reinterpret_cast<uint4*>(left)[i] =
          reinterpret_cast<const uint4*>(a + (first + i / 16) * n + blockIdx.y * 128)[i % 16];
      reinterpret_cast<uint4*>(right)[i] =
          reinterpret_cast<const uint4*>(b + (first + i / 16) * n / 2 + blockIdx.x * 64)[i % 16];
    }
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < kStep; ++k)
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j)
          sums[i][j] = __hfma2(__half2half2(left[k][row + i]), right[k][column + j / 4 * 32 + j % 4], sums[i][j]);
  }
#pragma unroll
  for (int i = 0; i < 64; ++i)
    c[(blockIdx.y * 128 + row + i / 8) * n / 2 + blockIdx.x * 64 + column + i % 8 / 4 * 32 + i % 4] =
        sums[i / 8][i % 8];
}

int main() {
  constexpr int kSize = 2048, kDepth = 128;
  Buffer<__half> a(random_halves(kSize * kDepth, 1)), b(random_halves(kSize * kDepth, 2)), c(kSize * kSize);
  product<<<dim3(kSize / 128, kSize / 128), 128>>>(a.get(), reinterpret_cast<__half2*>(b.get()),
                                                   reinterpret_cast<__half2*>(c.get()), kSize, kDepth);
  finish();
  print_digest("c", c.read());
}
