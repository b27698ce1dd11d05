// A graph network's aggregation: a warp sums its neighbours' 128 features.
#include "graphs.h"

__global__ void aggregate(const int* starts, const int* targets, const float4* __restrict__ features, float4* sums) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, end = starts[node + 1];
  float4 sum = {};
  for (int first = starts[node]; first < end; first += 32) {
    const int mine = first + lane < end ? targets[first + lane] : 0;
#pragma unroll 4
    for (int i = 0; i < min(32, end - first); ++i) {
      const float4 f = features[__shfl_sync(~0u, mine, i) * 32 + lane];
      sum = {sum.x + f.x, sum.y + f.y, sum.z + f.z, sum.w + f.w};
    }
  }
  sums[node * 32 + lane] = sum;
}

int main() {
  constexpr int kNodes = 1 << 16;
  const Graph graph(kNodes, 16, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets);
  Buffer<float> features(random_eighths(kNodes * 128, 2)), sums(kNodes * 128);
  aggregate<<<kNodes / 8, 256>>>(starts.get(), targets.get(), reinterpret_cast<float4*>(features.get()),
                                 reinterpret_cast<float4*>(sums.get()));
  finish();
  print_digest("sums", sums.read());
}
