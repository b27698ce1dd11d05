// Counts a graph's triangles by merging sorted lists of neighbours, a thread for each edge. Argument: nodes.
#include <algorithm>

#include "common.h"

__global__ void count_triangles(const int* starts, const int* from, const int* to, unsigned* total, int edges) {
  const int edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge >= edges) return;
  int a = starts[from[edge]], b = starts[to[edge]];
  const int a_end = starts[from[edge] + 1], b_end = starts[to[edge] + 1];
  unsigned found = 0;
  while (a < a_end && b < b_end) {
    const int first = to[a], second = to[b];
    found += first == second;
    a += first <= second;
    b += second <= first;
  }
  if (found != 0) atomicAdd(total, found);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 30000);
  Random random{1};
  std::vector<int> first{0}, sources, targets;
  for (int node = 0; node < n; ++node) {
    for (int next = node + 1 + random.next() % 16; next < std::min(n, node + 100); next += 1 + random.next() % 16)
      sources.push_back(node), targets.push_back(next);
    first.push_back(targets.size());
  }
  Buffer<int> starts(first), from(sources), to(targets);
  Buffer<unsigned> total(1);
  count_triangles<<<(targets.size() + 255) / 256, 256>>>(starts.get(), from.get(), to.get(), total.get(), targets.size());
  finish();
  std::printf("triangles %u\n", total.read()[0]);
}
