// Each block sums its elements in shared memory, in two ways that differ only in which threads work. Argument:
// elements.
#include "common.h"

constexpr int kThreads = 256;

/// The working threads are spread over the block, so every warp diverges.
__global__ void sum_interleaved(const int* values, int* sums) {
  __shared__ int partial[kThreads];
  const unsigned t = threadIdx.x;
  partial[t] = values[blockIdx.x * kThreads + t];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    if ((t & (2 * step - 1)) == 0) partial[t] += partial[t + step];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

/// The working threads are neighbours, so most warps work whole or not at all.
__global__ void sum_contiguous(const int* values, int* sums) {
  __shared__ int partial[kThreads];
  const unsigned t = threadIdx.x;
  partial[t] = values[blockIdx.x * kThreads + t];
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 65536, kThreads), blocks = n / kThreads;
  const std::vector<int> values = sample_values<int>(n, 1);
  const DeviceArray<int> device_values(values), interleaved(blocks), contiguous(blocks);

  sum_interleaved<<<blocks, kThreads>>>(device_values.data(), interleaved.data());
  sum_contiguous<<<blocks, kThreads>>>(device_values.data(), contiguous.data());

  std::vector<int> expected(blocks);
  for (int i = 0; i < n; ++i) expected[i / kThreads] += values[i];
  verify("interleaved", interleaved.to_host(), expected);
  verify("contiguous", contiguous.to_host(), expected);
}
