// A BF16 layer through wmma, with tiles in shared memory and a GELU on the sums. A warp keeps 32 x 64 of them.
#include <cuda_bf16.h>
#include <mma.h>

#include "common.h"

using namespace nvcuda::wmma;
using Brain = __nv_bfloat16;
constexpr int kStep = 32, kPitch = kStep + 8;

__global__ void __launch_bounds__(256) layer(const Brain* a, const Brain* b, float* c, int n, int depth) {
  __shared__ __align__(32) Brain tiles[256][kPitch];
  const int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 64;
  fragment<accumulator, 16, 16, 16, float> sums[2][4];
  for (int i = 0; i < 8; ++i) fill_fragment(sums[i / 4][i % 4], 0);
  for (int first = 0; first < depth; first += kStep) {
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += 256) {
      const int at = i / 4 * depth + first + i % 4 * 8;
      reinterpret_cast<uint4*>(tiles[i / 4])[i % 4] =
          *reinterpret_cast<const uint4*>(a + blockIdx.y * 128 * depth + at);
      reinterpret_cast<uint4*>(tiles[128 + i / 4])[i % 4] =
          *reinterpret_cast<const uint4*>(b + blockIdx.x * 128 * depth + at);
    }
    __syncthreads();
    for (int k = 0; k < kStep; k += 16) {
      fragment<matrix_a, 16, 16, 16, Brain, row_major> left[2];
      fragment<matrix_b, 16, 16, 16, Brain, col_major> right[4];
      for (int i = 0; i < 2; ++i) load_matrix_sync(left[i], &tiles[row + i * 16][k], kPitch);
      for (int j = 0; j < 4; ++j) load_matrix_sync(right[j], &tiles[128 + column + j * 16][k], kPitch);
      for (int i = 0; i < 8; ++i) mma_sync(sums[i / 4][i % 4], left[i / 4], right[i % 4], sums[i / 4][i % 4]);
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    for (float& x : sums[i / 4][i % 4].x) x = x / (1 + __expf(-1.702f * x));
    float* const corner = c + (blockIdx.y * 128 + row + i / 4 * 16) * n + blockIdx.x * 128 + column + i % 4 * 16;
    store_matrix_sync(corner, sums[i / 4][i % 4], n, mem_row_major);
  }
}

int main() {
  constexpr int kRows = 2048, kColumns = 2048, kDepth = 1024;
  const std::vector<float> x = random_eighths(kRows * kDepth, 1), w = random_eighths(kColumns * kDepth, 2);
  Buffer<Brain> a(std::vector<Brain>(x.begin(), x.end())), b(std::vector<Brain>(w.begin(), w.end()));
  Buffer<float> c(kRows * kColumns);
  layer<<<dim3(kColumns / 128, kRows / 128), 256>>>(a.get(), b.get(), c.get(), kColumns, kDepth);
  finish();
  print_approximate("c", c.read());
}
