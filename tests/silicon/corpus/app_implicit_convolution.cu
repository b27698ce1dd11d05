// A 3 x 3 convolution as an implicit product through wmma. A warp makes 32 pixels of 64 channels, with weights in
// shared memory.
#include <mma.h>

#include "tiles.h"

namespace wmma = nvcuda::wmma;
constexpr int kChannels = 64, kSide = 128, kPadded = kSide + 2;

__global__ void __launch_bounds__(128) convolve(const __half* in, const uint4* weights, float* out) {
  __shared__ uint4 tap[kChannels][9];
  const int x = threadIdx.x / 32 * 32, y = blockIdx.x, image = blockIdx.y;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][4];
  for (int i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 4][i % 4], 0);
#pragma unroll 1
  for (int k = 0; k < 9; ++k) {
    __syncthreads();
    for (int i = threadIdx.x; i < kChannels * 8; i += 128) tap[i / 8][i % 8] = weights[k * kChannels * 8 + i];
    __syncthreads();
    const __half* const pixels = in + ((image * kPadded + y + k / 3) * kPadded + x + k % 3) * kChannels;
#pragma unroll
    for (int c = 0; c < kChannels; c += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
      for (int i = 0; i < 2; ++i) wmma::load_matrix_sync(left[i], pixels + i * 16 * kChannels + c, kChannels);
      for (int j = 0; j < 4; ++j) {
        wmma::load_matrix_sync(right, reinterpret_cast<const __half*>(tap[j * 16]) + c, 72);
        for (int i = 0; i < 2; ++i) wmma::mma_sync(sums[i][j], left[i], right, sums[i][j]);
      }
    }
  }
  for (int i = 0; i < 8; ++i) {
    wmma::store_matrix_sync(out + ((image * kSide + y) * kSide + x + i / 4 * 16) * kChannels + i % 4 * 16,
                            sums[i / 4][i % 4], kChannels, wmma::mem_row_major);
  }
}

int main() {
  constexpr int kImages = 8;
  Buffer<__half> in(random_halves(kImages * kPadded * kPadded * kChannels, 1)),
      weights(random_halves(9 * kChannels * kChannels, 2));
  Buffer<float> out(kImages * kSide * kSide * kChannels);
  convolve<<<dim3(kSide, kImages), 128>>>(in.get(), reinterpret_cast<uint4*>(weights.get()), out.get());
  finish();
  print_digest("out", out.read());
}
