// Common idioms of CUDA code, each repeated alone by 16 warps of one block.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include "common.h"

constexpr int kThreads = 512, kRounds = 128;

struct Memory {
  unsigned* global;
  unsigned* shared;
  cudaTextureObject_t texture;
  unsigned odd;  // 7, unknown to the compiler.
};

template <class Step>
__global__ void repeat(Memory memory) {
  __shared__ alignas(16) unsigned shared[4 * kThreads];
  memory.shared = shared;
  for (int i = threadIdx.x; i < 4 * kThreads; i += kThreads) shared[i] = i;
  __syncthreads();
  unsigned x = threadIdx.x * 2654435761u;
#pragma unroll 1
  for (unsigned i = 0; i < kRounds; ++i) x = Step{}(x, i, memory) * 3 + i;
  if (x == 12345) *memory.global = shared[x % kThreads];
}

#define IDIOM(name, ...)                                                                      \
  struct name {                                                                               \
    static constexpr const char* kName = #name;                                               \
    __device__ unsigned operator()(unsigned x, unsigned i, const Memory& m) { __VA_ARGS__; }  \
  }

__device__ float unit(unsigned x) { return __uint_as_float(x >> 9 | 0x3f800000); }
__device__ unsigned bits(float x) { return __float_as_uint(x); }
__device__ unsigned bits(double x) { return __double2loint(x); }
__device__ __noinline__ unsigned called(unsigned a, unsigned b) { return (a ^ b) * a + (b >> 3); }
__device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

IDIOM(divide, return x / (m.odd + i));
IDIOM(remainder_by_argument, return x + int(x) % int(m.odd));
IDIOM(wide_remainder, return (uint64_t{x} * x) % (m.odd + 1000000000ull));
IDIOM(wide_divide_of_small, return uint64_t{x} / (uint64_t{m.odd} + i));
IDIOM(power, return bits(powf(unit(x), 2.5f)));
IDIOM(logarithm, return bits(logf(unit(x))));
IDIOM(hyperbolic_tangent, return bits(tanhf(unit(x) - 1)));
IDIOM(angle, return bits(atan2f(unit(x), unit(i))));
IDIOM(double_exponential, return bits(exp(double{unit(x)})));
IDIOM(double_sine, return bits(sin(double{unit(x)})));
IDIOM(double_root, return bits(sqrt(double{unit(x)})));
IDIOM(double_literals, return bits(float(0.3 * unit(x) + 0.1)));
IDIOM(half_pairs, __half2 h = __float2half2_rn(unit(x)); for (int k = 0; k < 8; ++k) h = __hfma2(h, h, -h);
      return bits(__low2float(h) + __high2float(h)));
IDIOM(bit_counts, return __popc(x) + __clz(x) + __ffs(x) + __brev(x));
IDIOM(votes, return x + __ballot_sync(~0u, x & 64) + __any_sync(~0u, x & 128));
IDIOM(match, return x + __match_any_sync(~0u, x >> 28));
IDIOM(warp_sum, return x + __reduce_add_sync(~0u, x));
IDIOM(tile_sum, namespace cg = cooperative_groups;
      return x + bits(cg::reduce(cg::tiled_partition<16>(cg::this_thread_block()), unit(x), cg::plus<float>())));
IDIOM(double_shuffle, return x + bits(__shfl_xor_sync(~0u, double{unit(x)}, 1)));
IDIOM(any_of_block, return x + __syncthreads_or(x == 1));
IDIOM(warp_exchange, m.shared[threadIdx.x] = x; __syncwarp(); x += m.shared[threadIdx.x ^ 1]; __syncwarp(); return x);
IDIOM(fence, m.global[threadIdx.x] = x; __threadfence(); return x);
IDIOM(block_fence, m.shared[threadIdx.x] = x; __threadfence_block(); return x);
IDIOM(call, return called(x, i));
IDIOM(recursion, return x + fibonacci(m.odd - 4));
IDIOM(cases, switch (x >> 29) {
  case 0: return x / 3;
  case 1: return m.shared[x % 64];
  case 2: return bits(sqrtf(unit(x)));
  case 3: return x * x + m.odd;
  case 4: return __popc(x) * i;
  default: return ~x;
});
IDIOM(local_array, unsigned a[16]; for (int k = 0; k < 16; ++k) a[k] = x + k * i; return x ^ a[x >> 28]);
IDIOM(texture_fetch, return x + tex1Dfetch<unsigned>(m.texture, threadIdx.x + i));
IDIOM(staged_copy, __pipeline_memcpy_async(m.shared + 4 * threadIdx.x, m.global + 4 * threadIdx.x, 16); __pipeline_commit();
      __pipeline_wait_prior(0); return x + m.shared[4 * threadIdx.x]);
IDIOM(shared_ticket, return x + (atomicAdd(m.shared, 1) == ~0u));
IDIOM(shared_offsets, return x + (atomicAdd(m.shared, x & 3) == ~0u));
IDIOM(global_offsets, return x + (atomicAdd(m.global, x & 3) == ~0u));
IDIOM(global_largest, atomicMax(m.global, x); return x);
IDIOM(global_wide_count, atomicAdd(reinterpret_cast<unsigned long long*>(m.global), 1); return x);
IDIOM(volatile_sum, volatile unsigned* s = m.shared + threadIdx.x; s[0] += s[16]; s[0] += s[8]; return x);

template <class... Steps>
void measure(const Memory& memory) {
  ((repeat<Steps><<<1, kThreads>>>(memory), finish(), std::puts(Steps::kName)), ...);
}

int main() {
  Buffer<unsigned> words(4 * kThreads);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {words.get(), cudaCreateChannelDesc<unsigned>(), 16 * kThreads};
  const cudaTextureDesc sampling{};
  Memory memory{words.get(), nullptr, 0, 7};
  CHECK(cudaCreateTextureObject(&memory.texture, &resource, &sampling, nullptr));
  measure<divide, remainder_by_argument, wide_remainder, wide_divide_of_small, power, logarithm, hyperbolic_tangent, angle,
          double_exponential, double_sine, double_root, double_literals, half_pairs, bit_counts, votes, match, warp_sum,
          tile_sum, double_shuffle, any_of_block, warp_exchange, fence, block_fence, call, recursion, cases, local_array,
          texture_fetch, staged_copy, shared_ticket, shared_offsets, global_offsets, global_largest, global_wide_count,
          volatile_sum>(memory);
}
