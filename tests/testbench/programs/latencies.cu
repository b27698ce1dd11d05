// Times loops of one kind of step each, by the GPU's own clock, in a block of one warp and in one of four.
#include <cstdio>

__constant__ int table[64];

template <class Step>
__global__ void repeat(int* data, unsigned* cycles, int rounds) {
  __shared__ volatile int tile[1024];
  const int t = threadIdx.x;
  int x = data[t];
  for (int i = t; i < 1024; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  unsigned start = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    if (round == rounds / 2) start = clock();  // Once the caches are warm.
#pragma unroll
    for (int step = 0; step < 4; ++step) {
      x = Step::next(x, round, tile, data);
      asm volatile("" : "+r"(x));
    }
  }
  cycles[t] = clock() - start;
  data[4096 + t] = x;
}

#define STEP(name, ...)                                                                                \
  struct name {                                                                                        \
    static __device__ int next(int x, int round, volatile int* tile, const int* data) { __VA_ARGS__; } \
  }

// Too long to become guarded instructions.
__device__ inline int arm(int x) {
#pragma unroll
  for (int i = 0; i < 12; ++i) asm volatile("mad.lo.s32 %0, %0, 3, 1;" : "+r"(x));
  return x;
}

// x is 0 wherever it is an index.
STEP(chain, return (x ^ round) + 1);
STEP(multiply, return __umulhi(x, round) + 1);
STEP(fp64, return __double2loint(__hiloint2double(round, x) * 3.0));
STEP(branch, return round % 2 ? arm(x) : x);
STEP(barrier, __syncthreads(); return x);
STEP(shared, return tile[x + threadIdx.x]);
STEP(conflict, return tile[x + 4 * threadIdx.x]);
STEP(shuffle, return __shfl_xor_sync(~0U, x, 1));
STEP(constant, return table[x]);
STEP(load, return data[x + threadIdx.x]);
STEP(miss, return __ldcg(data + x + threadIdx.x));
STEP(special, return __popc(x) + round);
STEP(field, asm("bfi.b32 %0, %0, %1, %1, 9;" : "+r"(x) : "r"(round)); return x);
STEP(divergence, return threadIdx.x % 2 ? arm(x) : x);

template <class Step>
void report(const char* name, int* data, unsigned* cycles) {
  for (const int warps : {1, 4}) {
    unsigned taken = 0;
    repeat<Step><<<1, 32 * warps>>>(data, cycles, 8);
    cudaMemcpy(&taken, cycles, sizeof taken, cudaMemcpyDeviceToHost);
    std::printf("%s %d %u\n", name, warps, taken);
  }
}

int main() {
  int* data;
  unsigned* cycles;
  cudaMalloc(&data, 32768);
  cudaMalloc(&cycles, 512);
  cudaMemset(data, 0, 32768);
#define REPORT(name) report<name>(#name, data, cycles)
  REPORT(chain), REPORT(multiply), REPORT(fp64), REPORT(branch), REPORT(barrier), REPORT(shared), REPORT(conflict);
  REPORT(shuffle), REPORT(constant), REPORT(load), REPORT(miss), REPORT(special), REPORT(field), REPORT(divergence);
}
