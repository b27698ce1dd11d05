// One step of a nine-speed lattice Boltzmann flow, in double precision. Argument: side.
#include "common.h"

__constant__ int kAcross[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, kDown[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant__ double kWeight[9] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

__global__ void collide(const double* in, double* out, double rate, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  double f[9], density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; ++k) {
    f[k] = 3 + in[(k * n + (y - kDown[k] + n) % n) * n + (x - kAcross[k] + n) % n];
    density += f[k], u += kAcross[k] * f[k], v += kDown[k] * f[k];
  }
  u /= density, v /= density;
  for (int k = 0; k < 9; ++k) {
    const double along = 3 * (kAcross[k] * u + kDown[k] * v);
    const double rest = kWeight[k] * density * (1 + along + along * along / 2 - 1.5 * (u * u + v * v));
    out[(k * n + y) * n + x] = f[k] + rate * (rest - f[k]);
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 512);
  Buffer<double> in(random_eighths<double>(9 * n * n, 1)), out(9 * n * n);
  collide<<<dim3(n / 128, n), 128>>>(in.get(), out.get(), 0.6, n);
  finish();
  print_approximate("flow", out.read());
}
