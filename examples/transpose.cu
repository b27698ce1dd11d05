// Transposes a square matrix through a tile in shared memory, with and without padding. Argument: rows.
#include "common.h"

constexpr int kTile = 32, kRows = 8;

/// A warp reads a column of the tile. Without padding, all of a column lies in one bank.
template <int kPadding>
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int x = threadIdx.x, left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  for (int i = 0; i < kTile; i += kRows) {
    const int y = threadIdx.y + i;
    tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int i = 0; i < kTile; i += kRows) {
    const int y = threadIdx.y + i;
    out[(left + y) * n + top + x] = tile[x][y];
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 512, kTile);
  const std::vector<float> matrix = sample_values<float>(n * n, 1);
  const DeviceArray<float> in(matrix), unpadded(n * n), padded(n * n);

  const dim3 grid(n / kTile, n / kTile), block(kTile, kRows);
  transpose<0><<<grid, block>>>(in.data(), unpadded.data(), n);
  transpose<1><<<grid, block>>>(in.data(), padded.data(), n);

  std::vector<float> expected(n * n);
  for (int i = 0; i < n * n; ++i) expected[i] = matrix[i % n * n + i / n];
  verify("unpadded", unpadded.to_host(), expected);
  verify("padded", padded.to_host(), expected);
}
