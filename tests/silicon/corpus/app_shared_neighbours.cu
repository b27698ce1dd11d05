// For each node, the neighbours that it shares with its first one. A warp keeps a hashed set in shared memory.
#include "graphs.h"

__global__ void count_shared(const int* starts, const int* targets, int* counts) {
  __shared__ unsigned sets[8][64];
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  unsigned* const set = sets[threadIdx.x / 32];
  set[lane] = set[lane + 32] = 0;
  __syncwarp();
  for (int edge = starts[node] + lane; edge < starts[node + 1]; edge += 32)
    atomicOr(&set[targets[edge] / 32 % 64], 1u << targets[edge] % 32);
  __syncwarp();
  const int other = targets[starts[node]];
  int count = 0;
  for (int edge = starts[other] + lane; edge < starts[other + 1]; edge += 32)
    count += set[targets[edge] / 32 % 64] >> targets[edge] % 32 & 1;
  count = __reduce_add_sync(~0u, count);
  if (lane == 0) counts[node] = count;
}

int main() {
  constexpr int kNodes = 1 << 17;
  const Graph graph(kNodes, 64, 1);
  Buffer<int> starts(graph.starts), targets(graph.targets), counts(kNodes);
  count_shared<<<kNodes / 8, 256>>>(starts.get(), targets.get(), counts.get());
  finish();
  print_digest("counts", counts.read());
}
