// Sorts particles into a grid's cells: count each cell, then move each particle's 16 bytes to its place.
#include <numeric>

#include "common.h"

constexpr int kCells = 1 << 16;

__global__ void count(const uint4* particles, int* counts, int* places) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  places[i] = atomicAdd(&counts[particles[i].x % kCells], 1);
}

__global__ void move(const uint4* particles, const int* starts, const int* places, uint4* sorted) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint4 particle = particles[i];
  sorted[starts[particle.x % kCells] + places[i]] = particle;
}

int main() {
  constexpr int kCount = 3 << 19;
  Buffer<uint32_t> particles(random_integers<uint32_t>(kCount * 4, ~0u, 1)), sorted(kCount * 4);
  Buffer<int> counts(kCells), places(kCount);
  const auto* const in = reinterpret_cast<const uint4*>(particles.get());
  count<<<kCount / 256, 256>>>(in, counts.get(), places.get());
  std::vector<int> sums = counts.read();
  std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), 0);
  Buffer<int> starts(sums);
  move<<<kCount / 256, 256>>>(in, starts.get(), places.get(), reinterpret_cast<uint4*>(sorted.get()));
  finish();
  std::vector<uint32_t> words = sorted.read(), cells(kCount);
  for (int i = 0; i < kCount; ++i) cells[i] = words[i * 4] % kCells;
  print_digest("cells", cells);
}
