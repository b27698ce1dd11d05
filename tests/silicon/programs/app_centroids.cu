// Sums the points of each cluster with float atomics, first in shared memory and then in global. Argument: points.
#include "common.h"

constexpr int kClusters = 64, kFeatures = 4;

__global__ void sum_clusters(const float4* points, const int* labels, float* totals, int n) {
  __shared__ float sums[kFeatures][kClusters];
  sums[threadIdx.x / kClusters][threadIdx.x % kClusters] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float4 point = points[i];
    const int label = labels[i];
    atomicAdd(&sums[0][label], point.x), atomicAdd(&sums[1][label], point.y);
    atomicAdd(&sums[2][label], point.z), atomicAdd(&sums[3][label], point.w);
  }
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], sums[threadIdx.x / kClusters][threadIdx.x % kClusters]);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 600000);
  Buffer<float> points(random_eighths(n * kFeatures, 1)), totals(kFeatures * kClusters);
  Buffer<int> labels(random_integers<int>(n, kClusters, 2));
  sum_clusters<<<528, kFeatures * kClusters>>>(reinterpret_cast<float4*>(points.get()), labels.get(), totals.get(), n);
  finish();
  print_digest("totals", totals.read());
}
