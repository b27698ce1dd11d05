// A level of betweenness centrality: a warp takes a node of the frontier, and adds its paths to its new neighbours'.
#include "graphs.h"

__global__ void spread(const int* starts, const int* targets, const int* depths, int level, unsigned long long* paths) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (depths[node] != level) return;
  const unsigned long long mine = paths[node];
  for (int edge = starts[node] + threadIdx.x % 32; edge < starts[node + 1]; edge += 32)
    if (const int target = targets[edge]; depths[target] == level + 1) atomicAdd(&paths[target], mine);
}

int main() {
  constexpr int kNodes = 3 << 17;
  const Graph graph(kNodes, 48, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), depths(random_integers<int>(kNodes, 3, 2));
  Buffer<unsigned long long> paths(random_integers<unsigned long long>(kNodes, 100, 3));
  spread<<<kNodes / 8, 256>>>(starts.get(), targets.get(), depths.get(), 1, paths.get());
  finish();
  print_digest("paths", paths.read());
}
