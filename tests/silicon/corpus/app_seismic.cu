// An eighth-order wave equation. Each thread marches two columns up, and keeps their neighbours in registers.
#include "common.h"

constexpr int kSide = 384, kPitch = kSide + 32, kPlane = kPitch * (kSide + 8), kDepth = 64;

__global__ void __launch_bounds__(256)
    wave(const float* __restrict__ now, float* __restrict__ other, const float* __restrict__ speed) {
  __shared__ float tile[24][40];
  const float weights[5] = {-8, 1.5f, -0.25f, 0.125f, -0.0625f};
  const int x = threadIdx.x, y = threadIdx.y;
  int at = (blockIdx.y * 16 + y + 4) * kPitch + blockIdx.x * 32 + x + 16;
  float column[2][9];
  for (int i = 0; i < 16; ++i) column[i % 2][i / 2 + 1] = now[at + i % 2 * 8 * kPitch + i / 2 * kPlane];
  at += 4 * kPlane;
#pragma unroll 2
  for (int z = 0; z < kDepth; ++z, at += kPlane) {
    for (int r = 0; r < 2; ++r) {
      for (int i = 0; i < 8; ++i) column[r][i] = column[r][i + 1];
      column[r][8] = now[at + r * 8 * kPitch + 4 * kPlane];
    }
    __syncthreads();
    tile[y < 4 ? y : y + 16][x + 4] = now[at + (y < 4 ? -4 : 12) * kPitch];
    for (int r = 0; r < 2; ++r) {
      tile[y + 4 + r * 8][x + 4] = column[r][4];
      if (x < 8) tile[y + 4 + r * 8][x < 4 ? x : x + 32] = now[at + r * 8 * kPitch + (x < 4 ? -4 : 28)];
    }
    __syncthreads();
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const int row = y + 4 + r * 8, cell = at + r * 8 * kPitch;
      float sum = weights[0] * column[r][4];
#pragma unroll
      for (int d = 1; d < 5; ++d)
        sum += weights[d] * (column[r][4 - d] + column[r][4 + d] + tile[row - d][x + 4] + tile[row + d][x + 4] +
                             tile[row][x + 4 - d] + tile[row][x + 4 + d]);
      other[cell] = 2 * column[r][4] - other[cell] + speed[cell] * sum;
    }
  }
}

int main() {
  constexpr int kCells = kPlane * (kDepth + 8);
  Buffer<float> now(random_eighths(kCells, 1)), other(random_eighths(kCells, 2)), speed(random_eighths(kCells, 3));
  wave<<<dim3(kSide / 32, kSide / 16), dim3(32, 8)>>>(now.get(), other.get(), speed.get());
  finish();
  print_digest("next", other.read());
}
