// Streams that fill L2 with dirty lines: when they are written back, and what that costs the reads.
#include "common.h"

template <int Inputs>
__global__ void stream(const float4* in, float4* out, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 sum{};
  for (int k = 0; k < Inputs; ++k) {
    const float4 v = in[k * n + i];
    sum = {sum.x + v.x, sum.y + v.y, sum.z + v.z, sum.w + v.w};
  }
  out[i] = sum;
}

__global__ void in_place(float4* data) {
  float4& v = data[blockIdx.x * blockDim.x + threadIdx.x];
  v = {v.y, v.z, v.w, v.x};
}

int main() {
  const unsigned per_mib = 1 << 16;
  Buffer<float4> in(96 * per_mib), out(64 * per_mib);
  const auto done = [](const char* what, unsigned mib) { finish(), std::printf("%s, MiB %u\n", what, mib); };
  for (unsigned mib : {8, 16, 24, 32, 48, 64}) stream<0><<<mib * 256, 256>>>(in.get(), out.get(), mib * per_mib), done("fill", mib);
  for (unsigned mib : {4, 8, 12, 16, 24, 48}) stream<1><<<mib * 256, 256>>>(in.get(), out.get(), mib * per_mib), done("copy", mib);
  for (unsigned mib : {4, 8, 16, 32}) stream<3><<<mib * 256, 256>>>(in.get(), out.get(), mib * per_mib), done("sum of three", mib);
  for (unsigned mib : {8, 16, 24, 32, 48}) in_place<<<mib * 256, 256>>>(out.get()), done("in place", mib);
}
