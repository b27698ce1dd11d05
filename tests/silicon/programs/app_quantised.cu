// A layer of eight-bit weights times a few vectors, a warp for each row, by four-way dot products. Argument: rows.
#include "common.h"

constexpr int kWords = 512, kVectors = 4;

__global__ void project(const int* __restrict__ weights, const int* __restrict__ vectors, float* out, float scale) {
  const int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  int sums[kVectors] = {};
  for (int word = lane; word < kWords; word += 32) {
    const int weight = weights[row * kWords + word];
    for (int v = 0; v < kVectors; ++v) sums[v] = __dp4a(weight, vectors[v * kWords + word], sums[v]);
  }
  for (int v = 0; v < kVectors; ++v) {
    for (int step = 16; step > 0; step /= 2) sums[v] += __shfl_down_sync(~0u, sums[v], step);
    if (lane == 0) out[row * kVectors + v] = sums[v] * scale;
  }
}

int main(int argc, char** argv) {
  const int rows = argument(argc, argv, 1, 8192);
  Buffer<int> weights(random_integers<int>(rows * kWords, ~0u, 1));
  Buffer<int> vectors(random_integers<int>(kVectors * kWords, ~0u, 2));
  Buffer<float> out(rows * kVectors);
  project<<<rows / 4, 128>>>(weights.get(), vectors.get(), out.get(), 0.125f);
  finish();
  print_digest("outputs", out.read());
}
