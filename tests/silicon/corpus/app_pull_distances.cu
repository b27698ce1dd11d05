// A round of Bellman-Ford in which eight lanes pull a node's distance from its neighbours.
#include "graphs.h"

__global__ void pull(const int* starts, const int* targets, const int* weights, const int* distances, int* next) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 8, lane = threadIdx.x % 8;
  int best = distances[node];
  for (int edge = starts[node] + lane; edge < starts[node + 1]; edge += 8)
    best = min(best, distances[targets[edge]] + weights[edge]);
  for (int distance = 4; distance > 0; distance /= 2) best = min(best, __shfl_xor_sync(~0u, best, distance));
  if (lane == 0) next[node] = best;
}

int main() {
  constexpr int kNodes = 1 << 19;
  const Graph graph(kNodes, 20, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), weights(random_integers<int>(graph.targets.size(), 100, 2)),
      distances(random_integers<int>(kNodes, 10000, 3)), next(kNodes);
  pull<<<kNodes / 32, 256>>>(starts.get(), targets.get(), weights.get(), distances.get(), next.get());
  finish();
  print_digest("next", next.read());
}
