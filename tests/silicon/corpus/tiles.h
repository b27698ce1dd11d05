// What the corpus's tensor-core programs share.
#pragma once

#include <cuda_fp16.h>

#include "common.h"

inline std::vector<__half> random_halves(size_t count, uint64_t seed) {
  const std::vector<float> values = random_eighths(count, seed);
  return {values.begin(), values.end()};
}

__device__ inline uint32_t shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ inline void copy_async(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
}
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;"); }
template <int kPending>
__device__ void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending));
  __syncthreads();
}

template <bool kTransposed = false>
__device__ void load_fragments(uint32_t (&r)[4], const void* row) {
  if (kTransposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
  }
}

__device__ inline void multiply(float (&d)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
__device__ inline void multiply(int (&d)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// C = A * B', with rows of `depth` bytes. Eight warps take 128 x 128, in stages of 64 bytes.
template <class Sum, int kStages>
__global__ void __launch_bounds__(256) staged_product(const char* a, const char* b, Sum* c, int n, int depth) {
  constexpr int kPitch = 80;
  extern __shared__ __align__(16) char stages[];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const auto fetch = [&](int step) {
    char* const stage = stages + step % kStages * 256 * kPitch;
    for (int i = threadIdx.x; i < 512 && step * 64 < depth; i += 256) {
      const int row = i / 4, part = i % 4 * 16;
      copy_async(stage + row * kPitch + part, a + size_t(blockIdx.y * 128 + row) * depth + step * 64 + part);
      copy_async(stage + (128 + row) * kPitch + part, b + size_t(blockIdx.x * 128 + row) * depth + step * 64 + part);
    }
    commit_copies();
  };
  Sum sums[4][4][4] = {};
  for (int step = 0; step < kStages - 1; ++step) fetch(step);
  for (int step = 0; step < depth / 64; ++step) {
    await_copies<kStages - 2>();
    fetch(step + kStages - 1);
    const char* const stage = stages + step % kStages * 256 * kPitch + lane % 16 * kPitch + lane / 16 * 16;
#pragma unroll
    for (int k = 0; k < 64; k += 32) {
      uint32_t left[4][4], right[2][4];
      for (int i = 0; i < 4; ++i) load_fragments(left[i], stage + (warp / 4 * 64 + i * 16) * kPitch + k);
      for (int j = 0; j < 2; ++j) load_fragments(right[j], stage + (128 + warp % 4 * 32 + j * 16) * kPitch + k);
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) multiply(sums[i][j], left[i], right[j / 2][j % 2], right[j / 2][j % 2 + 2]);
    }
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = blockIdx.y * 128 + warp / 4 * 64 + i / 16 * 16 + i % 4 / 2 * 8 + lane / 4;
    c[size_t(row) * n + blockIdx.x * 128 + warp % 4 * 32 + i / 4 % 4 * 8 + lane % 4 * 2 + i % 2] =
        sums[i / 16][i / 4 % 4][i % 4];
  }
}

template <class Sum, int kStages, class T>
void run_staged_product(const Buffer<T>& a, const Buffer<T>& b, int m, int n, int k) {
  constexpr int kBytes = kStages * 256 * 80;
  Buffer<Sum> c(size_t(m) * n);
  CHECK(cudaFuncSetAttribute(staged_product<Sum, kStages>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  staged_product<Sum, kStages><<<dim3(n / 128, m / 128), 256, kBytes>>>(
      reinterpret_cast<const char*>(a.get()), reinterpret_cast<const char*>(b.get()), c.get(), n, k * sizeof(T));
  finish();
  print_digest("c", c.read());
}
