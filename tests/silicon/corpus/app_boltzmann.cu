// A step of a lattice Boltzmann fluid with 27 velocities, in double precision.
#include "common.h"

constexpr int kX = 128, kY = 64, kZ = 48, kCells = kX * kY * kZ;

__global__ void __launch_bounds__(kX) stream_and_collide(const double* __restrict__ from, double* __restrict__ to) {
  double f[27], density = 128, u[3] = {};
#pragma unroll
  for (int i = 0; i < 27; ++i) {
    const int x = (threadIdx.x + kX + 1 - i % 3) % kX, y = (blockIdx.x + kY + 1 - i / 3 % 3) % kY,
              z = (blockIdx.y + kZ + 1 - i / 9) % kZ;
    density += f[i] = from[i * kCells + (z * kY + y) * kX + x];
    u[0] += (i % 3 - 1) * f[i];
    u[1] += (i / 3 % 3 - 1) * f[i];
    u[2] += (i / 9 - 1) * f[i];
  }
  for (double& part : u) part /= density;
  const double rest = 1 - 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
#pragma unroll
  for (int i = 0; i < 27; ++i) {
    const double along = (i % 3 - 1) * u[0] + (i / 3 % 3 - 1) * u[1] + (i / 9 - 1) * u[2];
    const double weight = (i % 3 == 1 ? 4 : 1) * (i / 3 % 3 == 1 ? 4 : 1) * (i / 9 == 1 ? 4 : 1) / 216.0;
    to[i * kCells + (blockIdx.y * kY + blockIdx.x) * kX + threadIdx.x] =
        f[i] + 1.2 * (weight * density * (rest + along * (3 + 4.5 * along)) - f[i]);
  }
}

int main() {
  Buffer<double> from(random_eighths<double>(27 * kCells, 1)), to(27 * kCells);
  stream_and_collide<<<dim3(kY, kZ), kX>>>(from.get(), to.get());
  finish();
  print_approximate("f", to.read());
}
