// One round of Bellman-Ford over a list of edges, with an atomic minimum. Argument: nodes.
#include "common.h"

__global__ void relax_edges(const int* from, const int* to, const int* lengths, const int* known, int* best, int edges) {
  const int edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge >= edges) return;
  const int distance = known[from[edge]] + lengths[edge];
  if (distance < known[to[edge]]) atomicMin(&best[to[edge]], distance);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 120000), edges = 6 * n;
  std::vector<int> sources(edges);
  for (int edge = 0; edge < edges; ++edge) sources[edge] = edge / 6;
  Buffer<int> from(sources), to(random_integers<int>(edges, n, 1)), lengths(random_integers<int>(edges, 400, 2));
  Buffer<int> known(random_integers<int>(n, 1000, 3)), best(random_integers<int>(n, 1000, 3));
  relax_edges<<<(edges + 255) / 256, 256>>>(from.get(), to.get(), lengths.get(), known.get(), best.get(), edges);
  finish();
  print_digest("distances", best.read());
}
