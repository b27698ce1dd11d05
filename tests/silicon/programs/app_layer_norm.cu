// Layer normalisation with a GELU, a block per row, four values at a time. Argument: rows of 1024.
#include "common.h"

__device__ float block_sum(float value, float* partial) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  value = 0;
  for (int warp = 0; warp < 8; ++warp) value += partial[warp];
  return value;
}

__device__ float gelu(float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

__global__ void layer_norm(const float4* in, const float4* gain, float4* out) {
  __shared__ float partial[8];
  float4 v = in[blockIdx.x * 256 + threadIdx.x];
  const float mean = block_sum(v.x + v.y + v.z + v.w, partial) / 1024;
  v = {v.x - mean, v.y - mean, v.z - mean, v.w - mean};
  const float scale = rsqrtf(block_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w, partial) / 1024 + 1e-5f);
  const float4 g = gain[threadIdx.x];
  out[blockIdx.x * 256 + threadIdx.x] = {gelu(v.x * scale * g.x), gelu(v.y * scale * g.y), gelu(v.z * scale * g.z), gelu(v.w * scale * g.w)};
}

int main(int argc, char** argv) {
  const int rows = argument(argc, argv, 1, 3000);
  Buffer<float> in(random_eighths(rows * 1024, 1)), gain(random_eighths(1024, 2)), out(rows * 1024);
  layer_norm<<<rows, 256>>>(reinterpret_cast<float4*>(in.get()), reinterpret_cast<float4*>(gain.get()), reinterpret_cast<float4*>(out.get()));
  finish();
  print_approximate("out", out.read());
}
