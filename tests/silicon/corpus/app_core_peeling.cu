// A round of k-core peeling: nodes of low degree go, and lower their neighbours' counts. A second launch lists who is
// next.
#include "graphs.h"

__global__ void peel(const int* starts, const int* targets, int* lost, int least) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x, first = starts[node], end = starts[node + 1];
  if (end - first >= least) return;
  for (int edge = first; edge < end; ++edge) atomicAdd(&lost[targets[edge]], 1);
}

__global__ void mark_next(const int* starts, const int* lost, unsigned* next, int least) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x, degree = starts[node + 1] - starts[node];
  const unsigned goes = __ballot_sync(~0u, degree >= least && degree - lost[node] < least);
  if (node % 32 == 0) next[node / 32] = goes;
}

int main() {
  constexpr int kNodes = 1 << 20, kLeast = 8;
  const Graph graph(kNodes, 12, 7);
  Buffer<int> starts(graph.starts), targets(graph.targets), lost(kNodes);
  Buffer<unsigned> next(kNodes / 32);
  peel<<<kNodes / 256, 256>>>(starts.get(), targets.get(), lost.get(), kLeast);
  mark_next<<<kNodes / 256, 256>>>(starts.get(), lost.get(), next.get(), kLeast);
  finish();
  print_digest("next", next.read());
}
