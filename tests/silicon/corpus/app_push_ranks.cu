// PageRank that pushes fixed-point shares along edges, eight lanes a node.
#include "graphs.h"

__global__ void push(const int* starts, const int* targets, const uint32_t* ranks, uint32_t* next) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 8, first = starts[node], end = starts[node + 1];
  const uint32_t share = ranks[node] / (end - first);
  for (int edge = first + threadIdx.x % 8; edge < end; edge += 8) atomicAdd(&next[targets[edge]], share);
}

int main() {
  constexpr int kNodes = 1 << 18;
  const Graph graph(kNodes, 32, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets);
  Buffer<uint32_t> ranks(random_integers<uint32_t>(kNodes, 1 << 16, 2)), next(kNodes);
  push<<<kNodes / 32, 256>>>(starts.get(), targets.get(), ranks.get(), next.get());
  finish();
  print_digest("ranks", next.read());
}
