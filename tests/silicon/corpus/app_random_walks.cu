// Random walks through a graph, a thread for each, which write down every node.
#include "graphs.h"

__global__ void walk(const int* starts, const int* targets, int* trail, int walkers, int steps) {
  const int walker = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned random = walker * 2654435761u + 1;
  for (int step = 0, node = walker; step < steps; ++step) {
    random ^= random << 13, random ^= random >> 17, random ^= random << 5;
    const int first = starts[node];
    trail[step * walkers + walker] = node = targets[first + __umulhi(random, starts[node + 1] - first)];
  }
}

int main() {
  constexpr int kNodes = 1 << 18, kWalkers = 1 << 16, kSteps = 48;
  const Graph graph(kNodes, 16, 6);
  Buffer<int> starts(graph.starts), targets(graph.targets), trail(kWalkers * kSteps);
  walk<<<kWalkers / 128, 128>>>(starts.get(), targets.get(), trail.get(), kWalkers, kSteps);
  finish();
  print_digest("trail", trail.read());
}
