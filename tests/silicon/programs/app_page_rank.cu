// One round of PageRank on a random graph, pushed along edges with atomics and pulled by each node. Argument: nodes.
#include "common.h"

constexpr int kDegree = 8;

__global__ void push(const int* target, const float* rank, float* next, int edges) {
  const int edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge < edges) atomicAdd(&next[target[edge]], rank[edge / kDegree] / kDegree);
}

__global__ void pull(const int* source, const float* rank, float* next, int n) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= n) return;
  float sum = 0;
  for (int k = 0; k < kDegree; ++k) sum += rank[source[node * kDegree + k]];
  next[node] = sum / kDegree;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 100000), edges = n * kDegree;
  Buffer<int> other(random_integers<int>(edges, n, 1));
  Buffer<float> rank(random_eighths(n, 2)), pushed(n), pulled(n);
  push<<<(edges + 255) / 256, 256>>>(other.get(), rank.get(), pushed.get(), edges);
  pull<<<(n + 255) / 256, 256>>>(other.get(), rank.get(), pulled.get(), n);
  finish();
  print_digest("pushed", pushed.read());
  print_digest("pulled", pulled.read());
}
