// Runge-Kutta steps of a stiff little chemistry of ten species in double precision, a cell a thread.
#include "common.h"

constexpr int kSpecies = 10, kCells = 132 * 384;

__device__ void rates(const double (&y)[kSpecies], double (&slope)[kSpecies]) {
  const double heat = exp(-1 / (4 + y[0] * y[0]));
  for (double& each : slope) each = 0;
#pragma unroll
  for (int i = 0; i < kSpecies; ++i) {
    const double flow = heat * (y[i] * y[(i + 3) % kSpecies] - 0.5 * y[(i + 7) % kSpecies]);
    slope[i] -= flow;
    slope[(i + 3) % kSpecies] -= flow;
    slope[(i + 7) % kSpecies] += 2 * flow;
  }
}

__global__ void __launch_bounds__(128) react(double* species, int steps) {
  double* const mine = species + blockIdx.x * 128 + threadIdx.x;
  double y[kSpecies];
  for (int i = 0; i < kSpecies; ++i) y[i] = mine[i * kCells];
  for (int step = 0; step < steps; ++step) {
    double next[kSpecies], trial[kSpecies], slope[kSpecies];
    for (int i = 0; i < kSpecies; ++i) next[i] = trial[i] = y[i];
#pragma unroll
    for (int stage = 0; stage < 4; ++stage) {
      rates(trial, slope);
      for (int i = 0; i < kSpecies; ++i) {
        next[i] += (stage % 3 == 0 ? 1 : 2) / 6e3 * slope[i];
        trial[i] = y[i] + (stage == 2 ? 1e-3 : 5e-4) * slope[i];
      }
    }
    for (int i = 0; i < kSpecies; ++i) y[i] = next[i];
  }
  for (int i = 0; i < kSpecies; ++i) mine[i * kCells] = y[i];
}

int main() {
  Buffer<double> species(random_eighths<double>(kSpecies * kCells, 1));
  react<<<kCells / 128, 128>>>(species.get(), 32);
  finish();
  print_approximate("species", species.read());
}
