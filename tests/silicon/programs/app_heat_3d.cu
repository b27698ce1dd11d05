// A seven-point step in double precision, each thread marching through the planes. Argument: side.
#include "common.h"

__global__ void heat(const double* __restrict__ in, double* __restrict__ out, int n, int planes) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  int i = n * n + y * n + x;
  double below = in[i - n * n], here = in[i];
  for (int z = 1; z < planes - 1; ++z, i += n * n) {
    const double above = in[i + n * n];
    out[i] = 0.25 * here + 0.125 * (below + above + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    below = here, here = above;
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 320), planes = 32;
  Buffer<double> in(random_eighths<double>(n * n * planes, 1)), out(n * n * planes);
  heat<<<dim3(n / 32, n / 4), dim3(32, 4)>>>(in.get(), out.get(), n, planes);
  finish();
  print_digest("out", out.read());
}
