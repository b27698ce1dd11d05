// A checkerboard sweep of the Ising model on a torus of bytes. Argument: side.
#include "common.h"

__global__ void flip_spins(signed char* spins, int n, int colour, float beta) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y, x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + (y + colour) % 2;
  const int around = spins[(y + 1) % n * n + x] + spins[(y + n - 1) % n * n + x] + spins[y * n + (x + 1) % n] +
                     spins[y * n + (x + n - 1) % n];
  uint32_t noise = (y * n + x) * 2654435761u;
  noise = (noise ^ noise >> 15) * 2246822519u;
  if ((noise >> 24) / 256.0f < __expf(-2 * beta * spins[y * n + x] * around)) spins[y * n + x] *= -1;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1536);
  std::vector<signed char> start = random_integers<signed char>(n * n, 2, 1);
  for (signed char& spin : start) spin = 2 * spin - 1;
  Buffer<signed char> spins(start);
  for (const int colour : {0, 1}) flip_spins<<<dim3(n / 64, n / 8), dim3(32, 8)>>>(spins.get(), n, colour, 0.44f);
  finish();
  print_digest("spins", spins.read());
}
