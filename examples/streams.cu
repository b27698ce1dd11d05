// Two streams each copy in, compute and copy out. What overlaps depends on the GPU. Argument: rounds of work.
#include "common.h"

constexpr int kStreams = 2, kThreads = 256, kBlocks = 2, kEach = kBlocks * kThreads;

__host__ __device__ unsigned scramble(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = x * x + round;
  return x;
}

__global__ void scramble_all(unsigned* values, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = scramble(values[i], rounds) + values[i];
}

int main(int argc, char** argv) {
  const int rounds = argument(argc, argv, 1, 1000);
  unsigned* host = nullptr;
  CHECK(cudaMallocHost(&host, kStreams * kEach * sizeof(unsigned)));
  std::vector<unsigned> expected(kStreams * kEach);
  for (unsigned i = 0; i < expected.size(); ++i) {
    host[i] = i;
    expected[i] = scramble(i, rounds) + i;
  }
  const DeviceArray<unsigned> device(expected.size());

  for (int s = 0; s < kStreams; ++s) {
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreate(&stream));
    unsigned *host_part = host + s * kEach, *device_part = device.data() + s * kEach;
    CHECK(cudaMemcpyAsync(device_part, host_part, kEach * sizeof(unsigned), cudaMemcpyHostToDevice, stream));
    scramble_all<<<kBlocks, kThreads, 0, stream>>>(device_part, rounds);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(host_part, device_part, kEach * sizeof(unsigned), cudaMemcpyDeviceToHost, stream));
  }
  CHECK(cudaDeviceSynchronize());

  verify("streams", std::vector<unsigned>(host, host + expected.size()), expected);
}
