// What a launch pays for starting cold: instruction fetches, address translation, and the first wave of accesses.
#include "common.h"

template <int Steps>
__global__ void straight(float* out, float factor) {
  float x[4] = {float(threadIdx.x), 1, 2, 3};
#pragma unroll
  for (int i = 0; i < Steps; ++i) x[i % 4] = fmaf(x[i % 4], factor, factor);
  if (x[0] + x[1] + x[2] + x[3] == 12345) *out = 0;
}

// The words are zero, so each load waits for the last and goes `gap` words further.
__global__ void hop(const unsigned* in, unsigned* out, unsigned gap, int hops) {
  unsigned at = blockIdx.x * 64;
#pragma unroll 1
  for (int i = 0; i < hops; ++i) at += in[at] + gap;
  if (at == 1) *out = at;
}

__global__ void load_once(const unsigned* in, unsigned* out) {
  if (in[blockIdx.x * blockDim.x + threadIdx.x]) *out = 1;
}

__global__ void store_once(unsigned* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

__global__ void copy_once(const unsigned* in, unsigned* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

// Every warp writes one word that all share, between writes of its own.
__global__ void raise_flag(unsigned* out, unsigned* flag, int rounds) {
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = 0;
    *flag = 0;
    __syncthreads();
  }
}

int main() {
  Buffer<unsigned> in(1 << 25), out(1 << 23);
  float* reals = reinterpret_cast<float*>(out.get());
  const auto done = [](const char* what, int detail) { finish(), std::printf("%s %d\n", what, detail); };
  for (int blocks : {1, 132}) {
    straight<64><<<blocks, 32>>>(reals, 0.5f), done("64 instructions once, blocks", blocks);
    straight<256><<<blocks, 32>>>(reals, 0.5f), done("256 instructions once, blocks", blocks);
    straight<2048><<<blocks, 32>>>(reals, 0.5f), done("2048 instructions once, blocks", blocks);
  }
  for (int blocks : {1, 132}) {
    hop<<<blocks, 1>>>(in.get(), out.get(), 1 << 14, 1), done("one load, blocks", blocks);
    hop<<<blocks, 1>>>(in.get(), out.get(), 1 << 14, 17), done("17 loads in a page, blocks", blocks);
    hop<<<blocks, 1>>>(in.get(), out.get(), 1 << 20, 17), done("17 loads 4 MiB apart, blocks", blocks);
  }
  for (int blocks : {132, 1056, 4096, 16384}) {
    load_once<<<blocks, 256>>>(in.get(), out.get()), done("a load a thread, blocks", blocks);
    store_once<<<blocks, 256>>>(out.get()), done("a store a thread, blocks", blocks);
    copy_once<<<blocks, 256>>>(in.get(), out.get()), done("a copy a thread, blocks", blocks);
  }
  raise_flag<<<132, 32>>>(out.get(), in.get(), 128), done("stores to one word, thousands", 17);
}
