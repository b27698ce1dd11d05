// Counts the ways to place queens by backtracking, a thread for each start of four rows. Argument: side.
#include "common.h"

constexpr int kFixedRows = 4, kMostRows = 16;

__global__ void place_queens(unsigned* total, int n) {
  int start = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned columns[kMostRows], rising[kMostRows], falling[kMostRows], untried[kMostRows];
  const unsigned all = (1u << n) - 1;
  unsigned column = 0, rise = 0, fall = 0;
  for (int row = 0; row < kFixedRows; ++row, start /= n) {
    const unsigned queen = 1u << start % n;
    if (queen & (column | rise | fall)) return;
    column |= queen, rise = (rise | queen) << 1, fall = (fall | queen) >> 1;
  }
  if (start != 0) return;
  columns[0] = column, rising[0] = rise, falling[0] = fall, untried[0] = all & ~(column | rise | fall);
  unsigned found = 0;
  for (int depth = 0; depth >= 0;) {
    if (untried[depth] == 0) {
      found += columns[depth--] == all;
      continue;
    }
    const unsigned queen = untried[depth] & -untried[depth];
    untried[depth] ^= queen;
    column = columns[depth] | queen, rise = (rising[depth] | queen) << 1, fall = (falling[depth] | queen) >> 1;
    ++depth;
    columns[depth] = column, rising[depth] = rise, falling[depth] = fall, untried[depth] = all & ~(column | rise | fall);
  }
  atomicAdd(total, found);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 12);
  Buffer<unsigned> total(1);
  place_queens<<<(n * n * n * n + 63) / 64, 64>>>(total.get(), n);
  finish();
  std::printf("solutions %u\n", total.read()[0]);
}
