// c = a + b, one element a thread: bound by memory. Arguments: elements, threads in a block.
#include "common.h"

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 100000);
  const int threads = argument(argc, argv, 2, 256);
  const std::vector<float> a = sample_values<float>(n, 1), b = sample_values<float>(n, 2);
  const DeviceArray<float> device_a(a), device_b(b), device_c(n);

  vector_add<<<(n + threads - 1) / threads, threads>>>(device_a.data(), device_b.data(), device_c.data(), n);

  std::vector<float> expected(n);
  for (int i = 0; i < n; ++i) expected[i] = a[i] + b[i];
  verify("vector_add", device_c.to_host(), expected);
}
