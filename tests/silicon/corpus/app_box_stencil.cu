// A 27-point stencil in double precision. Each thread marches up a column with three planes in registers.
#include "common.h"

constexpr int kSide = 258, kDepth = 96;

__global__ void __launch_bounds__(128) smooth(const double* __restrict__ in, double* __restrict__ out) {
  constexpr int kShare = 24;
  int at = (blockIdx.z * kShare * kSide + blockIdx.y * 4 + threadIdx.y + 1) * kSide + blockIdx.x * 32 + threadIdx.x + 1;
  double planes[3][9];
  for (int i = 0; i < 18; ++i) planes[i / 9][i % 9] = in[at + (i / 9 * kSide + i / 3 % 3 - 1) * kSide + i % 3 - 1];
#pragma unroll 3
  for (int z = 0; z < kShare; ++z) {
    at += kSide * kSide;
    for (int i = 0; i < 9; ++i) planes[2][i] = in[at + (kSide + i / 3 - 1) * kSide + i % 3 - 1];
    double sum = 0;
#pragma unroll
    for (int i = 0; i < 27; ++i) sum += planes[i / 9][i % 9] * (1 + i % 5) / 64;
    out[at] = sum;
    for (int i = 0; i < 18; ++i) planes[i / 9][i % 9] = planes[i / 9 + 1][i % 9];
  }
}

int main() {
  constexpr int kCells = kSide * kSide * (kDepth + 2);
  Buffer<double> in(random_eighths<double>(kCells, 1)), out(kCells);
  smooth<<<dim3(8, 64, 4), dim3(32, 4)>>>(in.get(), out.get());
  finish();
  print_digest("out", out.read());
}
