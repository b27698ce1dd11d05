// Cheapest paths down a grid of costs, twenty rows at a time in shared memory. Argument: columns.
#include "common.h"

constexpr int kThreads = 256, kRows = 20;

__global__ void descend(const int* cost, int* out, int columns, int rows) {
  __shared__ int above[kThreads];
  const int t = threadIdx.x, column = blockIdx.x * (kThreads - 2 * rows) - rows + t;
  const bool inside = column >= 0 && column < columns;
  int best = inside ? cost[column] : 1 << 20;
  for (int row = 1; row <= rows; ++row) {
    above[t] = best;
    __syncthreads();
    if (inside && t >= row && t < kThreads - row) best = min(above[t], min(above[t - 1], above[t + 1])) + cost[row * columns + column];
    __syncthreads();
  }
  if (inside && t >= rows && t < kThreads - rows) out[column] = best;
}

int main(int argc, char** argv) {
  const int columns = argument(argc, argv, 1, 200000), useful = kThreads - 2 * kRows;
  Buffer<int> cost(random_integers<int>(columns * (kRows + 1), 10, 1)), out(columns);
  descend<<<(columns + useful - 1) / useful, kThreads>>>(cost.get(), out.get(), columns, kRows);
  finish();
  print_digest("out", out.read());
}
