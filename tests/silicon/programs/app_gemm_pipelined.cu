// Tensor-core matrix product from shared tiles that asynchronous copies fill ahead. Argument: side.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "common.h"

using namespace nvcuda;
constexpr int kTile = 64, kDepth = 32, kPitch = kDepth + 8;

__global__ void gemm_pipelined(const __half* a, const __half* b, float* c, int n) {
  __shared__ alignas(32) __half tiles[2][2][kTile][kPitch];
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32;
  const auto fetch = [&](int k) {
    for (int i = threadIdx.x; i < kTile * 4; i += 128) {
      const int row = i / 4, column = i % 4 * 8, side = k / kDepth % 2;
      __pipeline_memcpy_async(&tiles[side][0][row][column], a + (blockIdx.y * kTile + row) * n + k + column, 16);
      __pipeline_memcpy_async(&tiles[side][1][row][column], b + (blockIdx.x * kTile + row) * n + k + column, 16);
    }
    __pipeline_commit();
  };
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
  for (int i = 0; i < 4; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0);
  fetch(0);
  for (int k = 0; k < n; k += kDepth) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k + kDepth < n) fetch(k + kDepth);
    for (int step = 0; step < kDepth; step += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> rows[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> columns[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(rows[i], &tiles[k / kDepth % 2][0][top + 16 * i][step], kPitch);
        wmma::load_matrix_sync(columns[i], &tiles[k / kDepth % 2][1][left + 16 * i][step], kPitch);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i / 2][i % 2], rows[i / 2], columns[i % 2], sums[i / 2][i % 2]);
    }
  }
  for (int i = 0; i < 4; ++i) {
    float* corner = c + (blockIdx.y * kTile + top + i / 2 * 16) * n + blockIdx.x * kTile + left + i % 2 * 16;
    wmma::store_matrix_sync(corner, sums[i / 2][i % 2], n, wmma::mem_row_major);
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1024);
  const std::vector<float> first = random_eighths(n * n, 1), second = random_eighths(n * n, 2);
  Buffer<__half> a(std::vector<__half>(first.begin(), first.end())), b(std::vector<__half>(second.begin(), second.end()));
  Buffer<float> c(n * n);
  gemm_pipelined<<<dim3(n / kTile, n / kTile), 128>>>(a.get(), b.get(), c.get(), n);
  finish();
  print_digest("product", c.read());
}
