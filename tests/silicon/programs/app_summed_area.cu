// A summed-area table: a scan of each row in shared memory, then a thread down each column. Argument: rows.
#include "common.h"

constexpr int kWidth = 1024;

__global__ void scan_rows(int* table) {
  __shared__ int sums[2][kWidth];
  const int t = threadIdx.x;
  int side = 0;
  sums[0][t] = table[blockIdx.x * kWidth + t];
  for (int step = 1; step < kWidth; step *= 2, side ^= 1) {
    __syncthreads();
    sums[side ^ 1][t] = sums[side][t] + (t >= step ? sums[side][t - step] : 0);
  }
  table[blockIdx.x * kWidth + t] = sums[side][t];
}

__global__ void scan_columns(const int* in, int* out, int rows) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int row = 0; row < rows; ++row) out[row * kWidth + column] = sum += in[row * kWidth + column];
}

int main(int argc, char** argv) {
  const int rows = argument(argc, argv, 1, 768);
  Buffer<int> table(random_integers<int>(rows * kWidth, 256, 1)), out(rows * kWidth);
  scan_rows<<<rows, kWidth>>>(table.get());
  scan_columns<<<kWidth / 64, 64>>>(table.get(), out.get(), rows);
  finish();
  print_digest("table", out.read());
}
