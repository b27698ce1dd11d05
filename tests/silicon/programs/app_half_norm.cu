// Root-mean-square normalisation and a gated activation, on pairs of halves. Argument: rows of 2048.
#include <cuda_fp16.h>

#include "common.h"

constexpr int kPairs = 1024, kThreads = 256;

__global__ void normalise_and_gate(const __half2* in, const __half2* gates, __half2* out) {
  __shared__ float sums[kThreads / 32];
  const int first = blockIdx.x * kPairs;
  float squares = 0;
  for (int i = threadIdx.x; i < kPairs; i += kThreads) {
    const float2 pair = __half22float2(in[first + i]);
    squares += pair.x * pair.x + pair.y * pair.y;
  }
  for (int step = 16; step > 0; step /= 2) squares += __shfl_xor_sync(~0u, squares, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = 0;
  for (const float sum : sums) squares += sum;
  const __half2 scale = __float2half2_rn(rsqrtf(squares / (2 * kPairs))), one = __float2half2_rn(1);
  for (int i = threadIdx.x; i < kPairs; i += kThreads) {
    const __half2 gate = gates[first + i];
    out[first + i] = in[first + i] * scale * gate * h2rcp(one + h2exp(-gate));
  }
}

int main(int argc, char** argv) {
  const int rows = argument(argc, argv, 1, 1500), count = rows * 2 * kPairs;
  const std::vector<float> first = random_eighths(count, 1), second = random_eighths(count, 2);
  Buffer<__half> in(std::vector<__half>(first.begin(), first.end())), gates(std::vector<__half>(second.begin(), second.end()));
  Buffer<__half> out(count);
  const auto pairs = [](const Buffer<__half>& buffer) { return reinterpret_cast<__half2*>(buffer.get()); };
  normalise_and_gate<<<rows, kThreads>>>(pairs(in), pairs(gates), pairs(out));
  finish();
  const std::vector<__half> results = out.read();
  print_approximate("rows", std::vector<float>(results.begin(), results.end()));
}
