// A low-rank adapter on tensor cores: tokens go down to 32 features and up again, with the middle kept in registers.
#include "tiles.h"

constexpr int kWidth = 1024, kRank = 32;

__device__ uint32_t pair_at(const __half* row, int column) { return *reinterpret_cast<const uint32_t*>(row + column); }
__device__ uint32_t packed(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}

__global__ void __launch_bounds__(128) adapt(const __half* x, const __half* down, const __half* up, uint32_t* y) {
  const int group = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2;
  const int token = (blockIdx.x * 4 + threadIdx.x / 32) * 32 + group;
  float middle[2][4][4] = {};
#pragma unroll 4
  for (int k = pair; k < kWidth; k += 16)
    for (int m = 0; m < 2; ++m) {
      const __half* const row = x + (token + m * 16) * kWidth;
      const uint32_t a[4] = {pair_at(row, k), pair_at(row + 8 * kWidth, k), pair_at(row, k + 8),
                             pair_at(row + 8 * kWidth, k + 8)};
      for (int n = 0; n < 4; ++n) {
        const __half* const weights = down + (n * 8 + group) * kWidth;
        multiply(middle[m][n], a, pair_at(weights, k), pair_at(weights, k + 8));
      }
    }
  uint32_t a[2][2][4];
  for (int i = 0; i < 16; ++i) {
    const float* const sums = middle[i / 8][i % 8 / 2] + i % 2 * 2;
    a[i / 8][i % 8 / 4][i % 4] = packed(sums[0] / 64, sums[1] / 64);
  }
#pragma unroll 4
  for (int n = 0; n < kWidth; n += 8)
    for (int m = 0; m < 2; ++m) {
      const __half* const weights = up + (n + group) * kRank;
      float sums[4] = {};
      for (int k = 0; k < 2; ++k)
        multiply(sums, a[m][k], pair_at(weights, k * 16 + pair), pair_at(weights, k * 16 + pair + 8));
      y[((token + m * 16) * kWidth + n + pair) / 2] = packed(sums[0], sums[1]);
      y[((token + m * 16 + 8) * kWidth + n + pair) / 2] = packed(sums[2], sums[3]);
    }
}

int main() {
  constexpr int kTokens = 8192;
  Buffer<__half> x(random_halves(kTokens * kWidth, 1)), down(random_halves(kRank * kWidth, 2));
  Buffer<__half> up(random_halves(kRank * kWidth, 3)), y(kTokens * kWidth);
  adapt<<<kTokens / 128, 128>>>(x.get(), down.get(), up.get(), reinterpret_cast<uint32_t*>(y.get()));
  finish();
  const std::vector<__half> result = y.read();
  print_approximate("y", std::vector<float>(result.begin(), result.end()));
}
