// Moves particles kept as an array of structures, and sums their energy by cell and in all. Argument: particles.
#include "common.h"

struct Particle {
  float x, y, z, vx, vy, vz;
};

__global__ void advance(Particle* particles, float step, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = particles[i];
  p.vz -= 2 * step;
  p.x += p.vx * step, p.y += p.vy * step, p.z += p.vz * step;
  if (p.z < -2) p.vz = -p.vz;
  particles[i] = p;
}

__global__ void energy_by_cell(const Particle* particles, float* cells, int n) {
  __shared__ float local[64];
  if (threadIdx.x < 64) local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const Particle p = particles[i];
    atomicAdd(&local[(int(p.x * 8) & 7) * 8 + (int(p.y * 8) & 7)], p.vx * p.vx + p.vy * p.vy);
  }
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&cells[threadIdx.x], local[threadIdx.x]);
}

__global__ void momentum(const Particle* particles, float* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = i < n ? particles[i].vx : 0;
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 400000);
  Buffer<float> state(random_eighths(6 * n, 1)), cells(64), total(1);
  auto* const particles = reinterpret_cast<Particle*>(state.get());
  advance<<<(n + 255) / 256, 256>>>(particles, 0.25f, n);
  energy_by_cell<<<264, 256>>>(particles, cells.get(), n);
  momentum<<<(n + 255) / 256, 256>>>(particles, total.get(), n);
  finish();
  print_digest("state", state.read());
  print_digest("cells", cells.read());
  print_digest("momentum", total.read());
}
