// The first rounds of all-pairs shortest paths: short launches that read a row and a column. Argument: nodes.
#include "common.h"

__global__ void relax(int* distance, int n, int via) {
  const int to = blockIdx.x * blockDim.x + threadIdx.x, from = blockIdx.y * blockDim.y + threadIdx.y;
  const int detour = distance[from * n + via] + distance[via * n + to];
  if (detour < distance[from * n + to]) distance[from * n + to] = detour;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1024);
  Buffer<int> distance(random_integers<int>(n * n, 1000, 1));
  for (int via = 0; via < 3; ++via) relax<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(distance.get(), n, via);
  finish();
  print_digest("distance", distance.read());
}
