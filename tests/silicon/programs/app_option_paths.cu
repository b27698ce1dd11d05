// Prices an Asian option over random paths, with normal steps by the Box-Muller method. Argument: paths.
#include "common.h"

__device__ float uniform(uint32_t& state) {
  state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  return ((state >> 8) + 1) / 16777216.0f;
}

__global__ void follow_paths(float* payoffs, int steps) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t state = path * 2654435761u + 1;
  float price = 100, sum = 0;
  for (int step = 0; step < steps; ++step) {
    const float radius = sqrtf(-2 * logf(uniform(state)));
    price *= expf(0.0005f + 0.02f * radius * cospif(2 * uniform(state)));
    sum += price;
  }
  payoffs[path] = fmaxf(sum / steps - 100, 0);
}

int main(int argc, char** argv) {
  const int paths = argument(argc, argv, 1, 131072);
  Buffer<float> payoffs(paths);
  follow_paths<<<paths / 256, 256>>>(payoffs.get(), 24);
  finish();
  print_approximate("payoffs", payoffs.read());
}
