// Transforms of 1,024 points as two passes of 32 in registers, with a transpose between.
#include "common.h"

__device__ float2 turned(float2 a, float c, float s) { return {a.x * c - a.y * s, a.x * s + a.y * c}; }

// Leaves its results in bit-reversed order.
__device__ void transform(float2 (&v)[32], const float2* roots) {
#pragma unroll
  for (int gap = 16; gap > 0; gap /= 2)
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      if ((i & gap) != 0) continue;
      const float2 a = v[i], b = v[i + gap], difference = {a.x - b.x, a.y - b.y}, root = roots[i % gap * (16 / gap)];
      v[i] = {a.x + b.x, a.y + b.y};
      v[i + gap] = i % gap == 0 ? difference : turned(difference, root.x, root.y);
    }
}

__constant__ float2 kRoots[16];

__global__ void __launch_bounds__(128) fft(float2* data) {
  __shared__ float2 squares[4][32][33];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  data += (blockIdx.x * 4 + warp) * 1024 + lane;
  float2 v[32];
  for (int i = 0; i < 32; ++i) v[i] = data[i * 32];
  transform(v, kRoots);
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const int k = __brev(i) >> 27;
    squares[warp][k][lane] = turned(v[i], __cosf(k * lane * -0.00613592315f), __sinf(k * lane * -0.00613592315f));
  }
  __syncwarp();
  for (int i = 0; i < 32; ++i) v[i] = squares[warp][lane][i];
  transform(v, kRoots);
#pragma unroll
  for (int i = 0; i < 32; ++i) data[(__brev(i) >> 27) * 32] = v[i];
}

int main() {
  constexpr int kBlocks = 2560;
  float2 roots[16];
  for (int i = 0; i < 16; ++i) roots[i] = {float(cos(i * M_PI / 16)), float(-sin(i * M_PI / 16))};
  CHECK(cudaMemcpyToSymbol(kRoots, roots, sizeof roots));
  Buffer<float> data(random_eighths(kBlocks * 8192, 1));
  fft<<<kBlocks, 128>>>(reinterpret_cast<float2*>(data.get()));
  finish();
  print_approximate("spectra", data.read());
}
