// Counts random points in a circle, with a 64-bit generator and a 32-bit hash. Argument: samples per thread.
#include "common.h"

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

__global__ void throw_darts(unsigned* inside, int samples) {
  unsigned long long state = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned count = 0;
  for (int i = 0; i < samples; ++i) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    const float x = (mix(state >> 32) >> 21) / 2048.0f, y = (mix(state) >> 21) / 2048.0f;
    count += x * x + y * y < 1;
  }
  for (int step = 16; step > 0; step /= 2) count += __shfl_down_sync(~0u, count, step);
  if (threadIdx.x % 32 == 0) atomicAdd(inside, count);
}

int main(int argc, char** argv) {
  Buffer<unsigned> inside(1);
  throw_darts<<<400, 128>>>(inside.get(), argument(argc, argv, 1, 150));
  finish();
  std::printf("inside %u\n", inside.read()[0]);
}
