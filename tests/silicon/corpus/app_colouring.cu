// A round of greedy graph colouring: a node whose priority beats all its neighbours' takes the first free colour.
#include "graphs.h"

__global__ void colour(const int* starts, const int* targets, const int2* __restrict__ nodes, int* colours) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x, priority = nodes[node].x;
  uint64_t taken = 0;
  int beaten = 0;
  for (int edge = starts[node]; edge < starts[node + 1]; ++edge) {
    const int2 other = nodes[targets[edge]];
    beaten += other.x > priority;
    taken |= 1ull << other.y % 48;
  }
  colours[node] = beaten == 0 ? __ffsll(~taken) : -beaten;
}

int main() {
  constexpr int kNodes = 1 << 19;
  const Graph graph(kNodes, 16, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), nodes(random_integers<int>(2 * kNodes, 1 << 30, 2)),
      colours(kNodes);
  colour<<<kNodes / 256, 256>>>(starts.get(), targets.get(), reinterpret_cast<int2*>(nodes.get()), colours.get());
  finish();
  print_digest("colours", colours.read());
}
