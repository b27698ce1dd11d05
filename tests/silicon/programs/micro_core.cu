// Mixes of instructions in one SM: shared atomics and wide stores, constants, barriers, fences and tensor cores.
#include "common.h"

#define KERNEL(name, setup, body)                                   \
  __global__ void name(unsigned* out, unsigned key, int rounds) {   \
    __shared__ __align__(16) unsigned memory[4096];                 \
    const unsigned t = threadIdx.x, lane = t % 32;                  \
    const unsigned base = __cvta_generic_to_shared(memory);         \
    unsigned x = t, y = lane + base * 0, z = key, w = 1;            \
    setup;                                                          \
    _Pragma("unroll 1") for (int round = 0; round < rounds; ++round) { \
      _Pragma("unroll") for (int i = 0; i < 8; ++i) { body; }       \
    }                                                               \
    out[t] = x ^ y ^ z ^ w;                                         \
  }

__constant__ unsigned table[64];

KERNEL(count_same, , atomicAdd(&memory[key + i], 1))
KERNEL(count_scattered, y = t * 2654435761u >> 24, atomicAdd(&memory[y + i], 1))
KERNEL(add_scattered, y = t * t * 2654435761u >> 24, atomicAdd(&memory[y + i], t))
KERNEL(add_pairs, , atomicAdd(&memory[lane / 2 + i], t))
KERNEL(store_8, , asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %1};" ::"r"(base + lane * 8), "r"(x)))
KERNEL(store_16, , asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %1, %1, %1};" ::"r"(base + lane * 16), "r"(x)))
KERNEL(load_16_two_rows, , asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(base + lane / 16 * 64)))
KERNEL(load_and_global, , asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(x) : "r"(base + lane * 4)); asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(y) : "l"(out + 1024 + lane + 32 * (round % 4 * 8 + i))); w += y)
KERNEL(constant_uniform, y = t / 32, w += table[(y + round + i) & 63])
KERNEL(constant_four, y = t % 4, w += table[(y + round + i) & 63])
KERNEL(ballots, , x += __ballot_sync(~0u, x & 1))
KERNEL(barriers, , __syncthreads(); x = x * x + 1)
KERNEL(store_barrier_load, , memory[t + i % 2 * 1024] = x; __syncthreads(); x += memory[(t ^ 1) + i % 2 * 1024])
KERNEL(multiply_and_float, float a = t; float b = key, x = x * x + key; y = y * y + key; a = fmaf(a, a, b); b = fmaf(b, b, 1.0f); z = __float_as_uint(a); w = __float_as_uint(b))
KERNEL(skipped_branches, , if (x == key + i) { x = atomicAdd(out, x); } x += 0x10000)
KERNEL(to_float, , x = __float_as_uint(float(int(x))); y = __float_as_uint(float(int(y))))
KERNEL(atomic_return, , x = atomicAdd(&out[1024 + (x & 1) * 512 + i * 128], 0))
KERNEL(fences, , out[1024 + t] = i; __threadfence())
KERNEL(matrix_chain, float c[4] = {}, asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(key)); w = __float_as_uint(c[0]))
KERNEL(matrix_tf32, float c[4] = {}, asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(key)); w = __float_as_uint(c[0]))

int main() {
  Buffer<unsigned> out(4096);
#define RUN(name, blocks, threads, rounds) name<<<blocks, threads>>>(out.get(), 0, rounds), std::printf(#name ": %d blocks of %d\n", blocks, threads)
  RUN(count_same, 1, 512, 128), RUN(count_scattered, 1, 512, 128), RUN(add_scattered, 1, 512, 128), RUN(add_pairs, 1, 512, 128);
  RUN(store_8, 1, 512, 128), RUN(store_16, 1, 512, 128), RUN(load_16_two_rows, 1, 512, 128), RUN(load_and_global, 1, 1024, 64);
  RUN(constant_uniform, 1, 1024, 64), RUN(constant_four, 1, 1024, 64), RUN(ballots, 1, 32, 256), RUN(ballots, 1, 1024, 128);
  RUN(barriers, 1, 128, 256), RUN(barriers, 1, 256, 256), RUN(barriers, 1056, 256, 32);
  RUN(store_barrier_load, 1, 32, 128), RUN(store_barrier_load, 1, 256, 128);
  RUN(multiply_and_float, 1, 1024, 128), RUN(skipped_branches, 1, 32, 128), RUN(skipped_branches, 1, 1024, 128);
  RUN(to_float, 1, 32, 256), RUN(to_float, 1, 1024, 64), RUN(atomic_return, 1, 1, 16), RUN(fences, 1, 32, 16);
  RUN(matrix_chain, 1, 32, 256), RUN(matrix_chain, 1, 1024, 32), RUN(matrix_tf32, 1, 1024, 32);
  finish();
}
