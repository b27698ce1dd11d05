// The first kernel keeps the special function unit busy, and the second never uses it. The second's blocks differ in
// length, so its time depends on which of them share an SM. Argument: blocks.
#include "common.h"

constexpr int kThreads = 512;

__host__ __device__ inline int rounds_of(int block) { return 1 << (block * 5 & 7); }

__global__ void take_roots(float* values) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float value = values[i];
  for (int round = 0; round < rounds_of(blockIdx.x + 1) / 4; ++round) value = rsqrtf(value);
  values[i] = value;
}

__global__ void count_up(const int* steps, int* sums) {
  int sum = 0;
  for (int round = 0; round < rounds_of(blockIdx.x); ++round) sum += steps[(round & 7) * kThreads + threadIdx.x];
  sums[blockIdx.x * kThreads + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
  const int blocks = argument(argc, argv, 1, 7);
  const DeviceArray<float> values(std::vector<float>(blocks * kThreads, 1));
  const DeviceArray<int> steps(std::vector<int>(8 * kThreads, 1)), sums(blocks * kThreads);

  take_roots<<<blocks, kThreads>>>(values.data());
  count_up<<<blocks, kThreads>>>(steps.data(), sums.data());

  std::vector<int> expected(blocks * kThreads);
  for (int i = 0; i < blocks * kThreads; ++i) expected[i] = rounds_of(i / kThreads);
  verify("uneven", sums.to_host(), expected);
}
