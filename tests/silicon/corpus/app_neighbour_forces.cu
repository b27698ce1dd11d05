// Lennard-Jones forces in double precision, over lists of neighbours that are mostly near in memory.
#include "common.h"

constexpr int kAtoms = 96 * 1024, kNeighbours = 64;

__global__ void __launch_bounds__(128)
    forces(const double2* __restrict__ places, const int* __restrict__ lists, double* out) {
  const int atom = blockIdx.x * 128 + threadIdx.x;
  const double2 xy = places[2 * atom], zq = places[2 * atom + 1];
  double3 sum = {};
#pragma unroll 4
  for (int i = 0; i < kNeighbours; ++i) {
    const int other = lists[i * kAtoms + atom];
    const double2 a = places[2 * other], b = places[2 * other + 1];
    const double dx = xy.x - a.x, dy = xy.y - a.y, dz = zq.x - b.x, squared = dx * dx + dy * dy + dz * dz + 1;
    const double inverse = 1 / squared, sixth = inverse * inverse * inverse;
    const double force = squared < 12 ? inverse * sixth * (48 * sixth - 24) * zq.y * b.y : 0;
    sum = {sum.x + force * dx, sum.y + force * dy, sum.z + force * dz};
  }
  out[atom] = sum.x, out[kAtoms + atom] = sum.y, out[2 * kAtoms + atom] = sum.z;
}

int main() {
  std::vector<int> near = random_integers<int>(kAtoms * kNeighbours, 512, 1);
  for (size_t i = 0; i < near.size(); ++i) near[i] = (near[i] + i + kAtoms - 256) % kAtoms;
  Buffer<int> lists(near);
  Buffer<double> places(random_eighths<double>(4 * kAtoms, 2)), out(3 * kAtoms);
  forces<<<kAtoms / 128, 128>>>(reinterpret_cast<double2*>(places.get()), lists.get(), out.get());
  finish();
  print_approximate("forces", out.read());
}
