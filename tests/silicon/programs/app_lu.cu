// One step of a blocked LU factorisation: solve along the top tiles, then update the rest. Argument: side.
#include "common.h"

constexpr int kTile = 16;

__global__ void solve_top(float* m, int n) {
  __shared__ float corner[kTile][kTile], tile[kTile][kTile];
  const int t = threadIdx.x, left = (blockIdx.x + 1) * kTile;
  for (int i = 0; i < kTile; ++i) corner[i][t] = m[i * n + t] / 8, tile[i][t] = m[i * n + left + t];
  __syncthreads();
  for (int i = 1; i < kTile; ++i) {
    for (int j = 0; j < i; ++j) tile[i][t] -= corner[i][j] * tile[j][t];
    m[i * n + left + t] = tile[i][t];
  }
}

__global__ void update_rest(float* m, int n) {
  __shared__ float top[kTile][kTile], side[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = (blockIdx.y + 1) * kTile + y, column = (blockIdx.x + 1) * kTile + x;
  top[y][x] = m[y * n + column];
  side[y][x] = m[row * n + x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < kTile; ++k) sum += side[y][k] * top[k][x];
  m[row * n + column] -= sum;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1280), tiles = n / kTile - 1;
  Buffer<float> m(random_eighths(n * n, 1));
  solve_top<<<tiles, kTile>>>(m.get(), n);
  update_rest<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(m.get(), n);
  finish();
  print_approximate("matrix", m.read());
}
