// Softmax of rows of 8,192, each held in one block's registers.
#include "common.h"

template <class Combine>
__device__ float across_block(float value, float* partial, Combine combine) {
  for (int mask = 16; mask > 0; mask /= 2) value = combine(value, __shfl_xor_sync(~0u, value, mask));
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  return combine(combine(partial[0], partial[1]), combine(partial[2], partial[3]));
}

__global__ void __launch_bounds__(128) softmax(const float4* __restrict__ in, float4* __restrict__ out) {
  __shared__ float partial[2][4];
  const int first = blockIdx.x * 2048 + threadIdx.x;
  float4 row[16];
  float* const values = &row[0].x;
  float largest = -1e30f, total = 0;
  for (int i = 0; i < 16; ++i) row[i] = in[first + i * 128];
#pragma unroll
  for (int i = 0; i < 64; ++i) largest = fmaxf(largest, values[i]);
  largest = across_block(largest, partial[0], [](float a, float b) { return fmaxf(a, b); });
#pragma unroll
  for (int i = 0; i < 64; ++i) total += values[i] = __expf(values[i] - largest);
  const float scale = 1 / across_block(total, partial[1], [](float a, float b) { return a + b; });
#pragma unroll
  for (int i = 0; i < 16; ++i)
    out[first + i * 128] = {row[i].x * scale, row[i].y * scale, row[i].z * scale, row[i].w * scale};
}

int main() {
  constexpr int kRows = 2560;
  Buffer<float> in(random_eighths(kRows * 8192, 1)), out(kRows * 8192);
  softmax<<<kRows, 128>>>(reinterpret_cast<float4*>(in.get()), reinterpret_cast<float4*>(out.get()));
  finish();
  print_approximate("out", out.read());
}
