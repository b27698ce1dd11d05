// Gas flow between the cells of an unstructured mesh, four neighbours each. Argument: cells.
#include "common.h"

struct Gas {
  float density, x, y, energy, pressure, speed;
};

__device__ Gas gas_in(const float* state, int cell, int n) {
  Gas gas{state[cell] + 3, state[n + cell], state[2 * n + cell], state[3 * n + cell] + 12};
  const float squared = (gas.x * gas.x + gas.y * gas.y) / (gas.density * gas.density);
  gas.pressure = 0.4f * (gas.energy - gas.density * squared / 2);
  gas.speed = sqrtf(squared) + sqrtf(1.4f * gas.pressure / gas.density);
  return gas;
}

__global__ void flux(const float* state, const int* neighbours, const float* normals, float* out, int n) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= n) return;
  const Gas own = gas_in(state, cell, n);
  float mass = 0, x = 0, y = 0, energy = 0;
  for (int face = 0; face < 4; ++face) {
    const int next = neighbours[face * n + cell];
    const float nx = normals[2 * face * n + cell], ny = normals[(2 * face + 1) * n + cell];
    if (next < 0) {
      x += nx * own.pressure, y += ny * own.pressure;
      continue;
    }
    const Gas other = gas_in(state, next, n);
    const float damping = 0.1f * (own.speed + other.speed), pressure = (own.pressure + other.pressure) / 2;
    mass += damping * (own.density - other.density) + nx * (own.x + other.x) + ny * (own.y + other.y);
    x += damping * (own.x - other.x) + nx * pressure;
    y += damping * (own.y - other.y) + ny * pressure;
    energy += damping * (own.energy - other.energy);
  }
  out[cell] = mass, out[n + cell] = x, out[2 * n + cell] = y, out[3 * n + cell] = energy;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 200000);
  std::vector<int> near = random_integers<int>(4 * n, 200, 1);
  for (int i = 0; i < 4 * n; ++i) near[i] = near[i] < 4 ? -1 : (i + near[i] + n - 100) % n;
  Buffer<int> neighbours(near);
  Buffer<float> state(random_eighths(4 * n, 2)), normals(random_eighths(8 * n, 3)), out(4 * n);
  flux<<<(n + 191) / 192, 192>>>(state.get(), neighbours.get(), normals.get(), out.get(), n);
  finish();
  print_approximate("fluxes", out.read());
}
