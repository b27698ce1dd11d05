// A round of heavy-edge matching, as in coarsening a graph: each node proposes to a neighbour, and mutual pairs join.
#include "graphs.h"

__global__ void propose(const int* starts, const int* targets, const int* weights, const bool* taken, int* choices) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  int best = -1, choice = node;
  for (int edge = starts[node]; edge < starts[node + 1]; ++edge)
    if (weights[edge] > best && !taken[targets[edge]]) best = weights[edge], choice = targets[edge];
  choices[node] = choice;
}

__global__ void join(const int* choices, int* parents) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x, choice = choices[node];
  parents[node] = choices[choice] == node ? min(node, choice) : node;
}

int main() {
  constexpr int kNodes = 1 << 18;
  const Graph graph(kNodes, 20, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), choices(kNodes), parents(kNodes);
  Buffer<int> weights(random_integers<int>(graph.targets.size(), 1000, 2));
  Buffer<char> taken(random_integers<char>(kNodes, 2, 3));
  propose<<<kNodes / 256, 256>>>(starts.get(), targets.get(), weights.get(), reinterpret_cast<bool*>(taken.get()),
                                 choices.get());
  join<<<kNodes / 256, 256>>>(choices.get(), parents.get());
  finish();
  print_digest("choices", choices.read());
  print_digest("parents", parents.read());
}
