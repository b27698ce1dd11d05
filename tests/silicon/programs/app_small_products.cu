// Many products of 8x8 matrices in double precision, four to a block. Argument: products.
#include "common.h"

constexpr int kSide = 8, kCells = kSide * kSide;

__global__ void multiply_small(const double* a, const double* b, double* c) {
  extern __shared__ double tiles[];
  const int cell = threadIdx.y * kSide + threadIdx.x, at = (blockIdx.x * blockDim.z + threadIdx.z) * kCells + cell;
  double* const left = tiles + 2 * kCells * threadIdx.z;
  double* const right = left + kCells;
  left[cell] = a[at], right[cell] = b[at];
  __syncthreads();
  double sum = 0;
  for (int k = 0; k < kSide; ++k) sum += left[threadIdx.y * kSide + k] * right[k * kSide + threadIdx.x];
  c[at] = sum;
}

int main(int argc, char** argv) {
  const int count = argument(argc, argv, 1, 24000);
  Buffer<double> a(random_eighths<double>(count * kCells, 1)), b(random_eighths<double>(count * kCells, 2)), c(count * kCells);
  multiply_small<<<count / 4, dim3(kSide, kSide, 4), 8 * kCells * sizeof(double)>>>(a.get(), b.get(), c.get());
  finish();
  print_digest("products", c.read());
}
