// TF32 matrix product through wmma, 32 x 64 results a warp.
#include <mma.h>

#include "common.h"

using namespace nvcuda::wmma;

__global__ void __launch_bounds__(256) tf32_gemm(const float4* a, const float4* b, float* c, int n, int depth) {
  __shared__ __align__(32) float tiles[2][128][36];
  const int warp = threadIdx.x / 32;
  fragment<accumulator, 16, 16, 8, float> sums[2][4];
  for (int i = 0; i < 8; ++i) fill_fragment(sums[i / 4][i % 4], 0.0f);
  for (int k = 0; k < depth; k += 32) {
    for (int i = threadIdx.x; i < 1024; i += 256) {
      *reinterpret_cast<float4*>(&tiles[0][i / 8][i % 8 * 4]) = a[((blockIdx.y * 128 + i / 8) * depth + k) / 4 + i % 8];
      *reinterpret_cast<float4*>(&tiles[1][i / 8][i % 8 * 4]) = b[((blockIdx.x * 128 + i / 8) * depth + k) / 4 + i % 8];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 32; step += 8) {
      fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> left[2];
      fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> right[4];
      for (int i = 0; i < 2; ++i) load_matrix_sync(left[i], &tiles[0][warp / 2 * 32 + i * 16][step], 36);
      for (int j = 0; j < 4; ++j) load_matrix_sync(right[j], &tiles[1][warp % 2 * 64 + j * 16][step], 36);
#pragma unroll
      for (int i = 0; i < 8; ++i) mma_sync(sums[i / 4][i % 4], left[i / 4], right[i % 4], sums[i / 4][i % 4]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; ++i)
    store_matrix_sync(
        c + (blockIdx.y * 128 + warp / 2 * 32 + i / 4 * 16) * n + blockIdx.x * 128 + warp % 2 * 64 + i % 4 * 16,
        sums[i / 4][i % 4], n, mem_row_major);
}

int main() {
  constexpr int kM = 1536, kN = 1280, kK = 1536;
  Buffer<float> a(random_eighths(kM * kK, 1)), b(random_eighths(kN * kK, 2)), c(kM * kN);
  tf32_gemm<<<dim3(kN / 128, kM / 128), 256>>>(reinterpret_cast<float4*>(a.get()), reinterpret_cast<float4*>(b.get()),
                                               c.get(), kN, kK);
  finish();
  print_digest("c", c.read());
}
