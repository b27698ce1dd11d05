// A skinny FP16 product on tensor cores, split along its depth. Fragments come straight from global memory.
#include <mma.h>

#include "tiles.h"

using namespace nvcuda::wmma;

__global__ void __launch_bounds__(128) split_product(const __half* a, const __half* b, float* parts, int n, int depth) {
  const int column = blockIdx.x * 128 + threadIdx.x / 32 * 32, share = depth / gridDim.y;
  fragment<accumulator, 16, 16, 16, float> sums[4][2];
  for (int i = 0; i < 8; ++i) fill_fragment(sums[i / 2][i % 2], 0.0f);
#pragma unroll 2
  for (int k = blockIdx.y * share; k < (blockIdx.y + 1) * share; k += 16) {
    fragment<matrix_a, 16, 16, 16, __half, row_major> left[4];
    fragment<matrix_b, 16, 16, 16, __half, col_major> right[2];
    for (int i = 0; i < 4; ++i) load_matrix_sync(left[i], a + i * 16 * depth + k, depth);
    for (int j = 0; j < 2; ++j) load_matrix_sync(right[j], b + size_t(column + j * 16) * depth + k, depth);
#pragma unroll
    for (int i = 0; i < 8; ++i) mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
  }
#pragma unroll
  for (int i = 0; i < 8; ++i)
    store_matrix_sync(parts + (blockIdx.y * 64 + i / 2 * 16) * n + column + i % 2 * 16, sums[i / 2][i % 2], n,
                      mem_row_major);
}

int main() {
  constexpr int kN = 4096, kK = 3072, kParts = 8;
  Buffer<__half> a(random_halves(64 * kK, 1)), b(random_halves(kN * kK, 2));
  Buffer<float> parts(kParts * 64 * kN);
  split_product<<<dim3(kN / 128, kParts), 128>>>(a.get(), b.get(), parts.get(), kN, kK);
  finish();
  print_digest("parts", parts.read());
}
