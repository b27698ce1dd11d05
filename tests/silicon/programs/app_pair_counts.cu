// A histogram of the distances between all pairs of points, with shared atomics. Argument: points.
#include "common.h"

constexpr int kBins = 64, kTile = 128;

__global__ void count_pairs(const float* x, const float* y, unsigned* counts) {
  __shared__ float tile_x[kTile], tile_y[kTile];
  __shared__ unsigned bins[kBins];
  const int t = threadIdx.x;
  if (t < kBins) bins[t] = 0;
  tile_x[t] = x[blockIdx.y * kTile + t], tile_y[t] = y[blockIdx.y * kTile + t];
  const float own_x = x[blockIdx.x * kTile + t], own_y = y[blockIdx.x * kTile + t];
  __syncthreads();
  for (int i = 0; i < kTile; ++i) {
    const float dx = own_x - tile_x[i], dy = own_y - tile_y[i];
    const int bin = sqrtf(dx * dx + dy * dy) / 16;
    if (bin < kBins) atomicAdd(&bins[bin], 1);
  }
  __syncthreads();
  if (t < kBins) atomicAdd(&counts[t], bins[t]);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 3072);
  Buffer<float> x(random_integers<float>(n, 1000, 1)), y(random_integers<float>(n, 1000, 2));
  Buffer<unsigned> counts(kBins);
  count_pairs<<<dim3(n / kTile, n / kTile), kTile>>>(x.get(), y.get(), counts.get());
  finish();
  print_digest("counts", counts.read());
}
