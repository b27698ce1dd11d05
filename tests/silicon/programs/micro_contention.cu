// Stores that L1 can merge, and stores and atomics that meet on one sector of L2.
#include "common.h"

template <int Fields>
__global__ void write_structures(unsigned* out) {
#pragma unroll
  for (int i = 0; i < Fields; ++i) out[(blockIdx.x * blockDim.x + threadIdx.x) * Fields + i] = i;
}

__global__ void raise_flag(unsigned* flag, unsigned zero, int pause, int rounds) {
  float x = threadIdx.x;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    flag[round * zero] = round;
#pragma unroll 1
    for (int i = 0; i < pause; ++i) x = x * x + 1;
  }
  if (x < 0) flag[1] = 0;
}

template <class T>
__global__ void add(T* out, unsigned lanes, unsigned stride, unsigned turns, int rounds) {
  const unsigned lane = threadIdx.x % 32;
  if (lane >= lanes) return;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) atomicAdd(&out[(lane + (threadIdx.x / 32 + round) % turns) * stride], T(lane + 1));
}

int main() {
  Buffer<unsigned> data(1 << 22);
  unsigned* const words = data.get();
  float* const floats = reinterpret_cast<float*>(words);
  const auto done = [](const char* what, int detail) { finish(), std::printf("%s %d\n", what, detail); };
  write_structures<2><<<4096, 256>>>(words), done("structures of words", 2);
  write_structures<3><<<2048, 256>>>(words), done("structures of words", 3);
  write_structures<4><<<2048, 256>>>(words), done("structures of words", 4);
  write_structures<6><<<1024, 256>>>(words), done("structures of words", 6);
  raise_flag<<<132, 32>>>(words, 0, 3, 128), done("a flag now and then, warps", 1);
  raise_flag<<<132, 256>>>(words, 0, 0, 256), done("a flag all the time, warps", 8);
  add<<<132, 256>>>(words, 1, 0, 1, 16), done("integer atomics, words", 1);
  add<<<132, 256>>>(words, 4, 8, 1, 8), done("integer atomics, a word in sectors", 4);
  add<<<132, 256>>>(floats, 1, 0, 1, 16), done("float atomics, words", 1);
  add<<<132, 256>>>(floats, 8, 0, 1, 2), done("float atomics, lanes on a word", 8);
  add<<<132, 256>>>(floats, 1, 8, 4, 16), done("float atomics, sectors in turn", 4);
  add<<<132, 256>>>(floats, 32, 1, 1, 8), done("float atomics, words", 32);
}
