// Atomic sums in shared memory that the banks cannot do themselves, and those that a warp first reduces.
#include "common.h"

constexpr int kRounds = 64;

// `sharing` lanes add to each word. Words are `stride` apart, and a warp's start `apart` words after the last one's.
template <class T>
__global__ void add_up(T* out, int sharing, int stride, int apart) {
  __shared__ T sums[4096];
  const int at = threadIdx.x / 32 * apart + threadIdx.x % 32 / sharing * stride;
  sums[at] = 0;
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < kRounds; ++i) atomicAdd(&sums[at], T(2));
  __syncthreads();
  out[threadIdx.x] = sums[at];
}

__global__ void keep_largest(int* out, int rounds) {
  __shared__ int largest;
  largest = 0;
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) atomicMax(&largest, static_cast<int>(threadIdx.x) ^ i);
  __syncthreads();
  out[threadIdx.x] = largest;
}

template <class T>
void measure(const char* type, int warps, int sharing, int stride, int apart) {
  Buffer<T> out(1024);
  add_up<<<1, 32 * warps>>>(out.get(), sharing, stride, apart);
  finish();
  std::printf("%s, %d warps %d apart, %d lanes a word, stride %d: %g\n", type, warps, apart, sharing, stride,
              static_cast<double>(out.read()[0]));
}

int main() {
  for (int warps : {1, 32}) {
    for (int sharing : {1, 4, 32}) measure<float>("float", warps, sharing, 1, 128);
    measure<float>("float", warps, 1, 4, 128);
    measure<double>("double", warps, 1, 1, 128);
    measure<double>("double", warps, 4, 1, 128);
    measure<unsigned long long>("64 bits", warps, 4, 1, 128);
  }
  for (int sharing : {1, 4, 32}) measure<float>("float", 8, sharing, 1, 0);
  Buffer<int> out(1024);
  keep_largest<<<1, 1024>>>(out.get(), 256);
  finish();
  std::printf("the largest of a block: %d\n", out.read()[0]);
}
