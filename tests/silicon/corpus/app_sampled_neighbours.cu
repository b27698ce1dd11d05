// A graph network's minibatch: a warp draws ten neighbours of its seed, and gathers the mean of their 256 features.
#include "graphs.h"

constexpr int kDraws = 10, kQuads = 64;

__global__ void gather(const int* starts, const int* targets, const int* seeds, const float4* features, float4* means) {
  const int slot = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const int seed = seeds[slot], first = starts[seed];
  const int drawn = targets[first + ((slot * 32 + lane) * 2654435761u >> 8) % (starts[seed + 1] - first)];
  float4 sums[2] = {};
#pragma unroll
  for (int i = 0; i < 2 * kDraws; ++i) {
    const float4 x = features[__shfl_sync(~0u, drawn, i / 2) * kQuads + i % 2 * 32 + lane];
    sums[i % 2].x += x.x, sums[i % 2].y += x.y, sums[i % 2].z += x.z, sums[i % 2].w += x.w;
  }
  for (int i = 0; i < 2; ++i)
    means[slot * kQuads + i * 32 + lane] = {sums[i].x / kDraws, sums[i].y / kDraws, sums[i].z / kDraws,
                                            sums[i].w / kDraws};
}

int main() {
  constexpr int kNodes = 100000, kSeeds = 32768;
  const Graph graph(kNodes, 40, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), seeds(random_integers<int>(kSeeds, kNodes, 2));
  Buffer<float> features(random_eighths(kNodes * kQuads * 4, 3)), means(kSeeds * kQuads * 4);
  gather<<<kSeeds / 4, 128>>>(starts.get(), targets.get(), seeds.get(), reinterpret_cast<float4*>(features.get()),
                              reinterpret_cast<float4*>(means.get()));
  finish();
  print_digest("means", means.read());
}
