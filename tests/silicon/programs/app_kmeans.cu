// Assigns points to the nearest of 16 centres, reading features a column at a time. Argument: points.
#include "common.h"

__global__ void assign(const float* features, const float* centres, int* nearest, int n, int dimensions, int clusters) {
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  if (point >= n) return;
  float least = 1e30f;
  int best = 0;
  for (int c = 0; c < clusters; ++c) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float gap = features[d * n + point] - centres[c * dimensions + d];
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = c;
  }
  nearest[point] = best;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 100000), dimensions = 14, clusters = 16;
  Buffer<float> features(random_eighths(n * dimensions, 1)), centres(random_eighths(clusters * dimensions, 2));
  Buffer<int> nearest(n);
  assign<<<(n + 255) / 256, 256>>>(features.get(), centres.get(), nearest.get(), n, dimensions, clusters);
  finish();
  print_digest("nearest", nearest.read());
}
