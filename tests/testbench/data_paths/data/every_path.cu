// Sends each kind of work through the data-path twins, and prints a digest of each kind's results.
#include <cstdio>

constexpr int kThreads = 64;
constexpr int kBlocks = 3;
enum Kind { kProducts, kFloats, kSpecial, kWidths, kAtomics, kGeneric, kCopies, kUnwritten, kKinds };

__device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__global__ void every_path(const unsigned* in, unsigned* spare, unsigned* out) {
  __shared__ __align__(16) unsigned words[8 * kThreads];
  __shared__ unsigned counts[4];
  __shared__ float real_sum;
  __shared__ unsigned long long wide_sum;
  __shared__ char text[4];
  const unsigned t = threadIdx.x, thread = blockIdx.x * kThreads + t, x = in[thread];
  const auto report = [&](Kind kind, unsigned value) { out[kind * kBlocks * kThreads + thread] = value; };

  report(kUnwritten, static_cast<volatile unsigned*>(words)[7 * kThreads + t]);
  report(kProducts, x * in[t] + __umulhi(x, 0x9e3779b9U));
  const float real = static_cast<float>(x >> 20) / 1024;
  report(kFloats, __float_as_uint(fmaf(real, real, -0.3F)));
  report(kSpecial, __float_as_uint(__sinf(real) + __log2f(real + 1) + rsqrtf(real + 1)));

  if (t < 4) counts[t] = 0, text[t] = "rtl"[t], real_sum = 0, wide_sum = 0;
  reinterpret_cast<uint4*>(words)[t] = make_uint4(x, ~x, x >> 3, x << 5);
  __syncthreads();
  const uint2 pair = reinterpret_cast<uint2*>(words)[t / 2 * 3];
  report(kWidths, pair.x + pair.y + words[t * 16 % 256] + reinterpret_cast<signed char*>(words)[t * 7] +
                      reinterpret_cast<short*>(words)[t * 5]);
  if (thread == 0) printf("%s\n", text);

  atomicAdd(&counts[x % 2], 1U);
  atomicMax(&counts[2], x);
  const unsigned ticket = atomicAdd(&counts[3], 3U);
  atomicAdd(&real_sum, real);
  atomicAdd(&wide_sum, 0x80000001ULL * t);
  __syncthreads();
  report(kAtomics, counts[t % 4] + ticket + __float_as_uint(real_sum) + static_cast<unsigned>(wide_sum >> 16));

  unsigned* const either = x % 3 == 0 ? &spare[thread] : &words[4 * kThreads + t];
  *static_cast<volatile unsigned*>(either) = x;
  const unsigned found = atomicXor(either, t);
  report(kGeneric, found + *static_cast<volatile unsigned*>(either));
  __syncthreads();

  unsigned fragment = 0;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&words[4 * t])), "l"(in + t / 2 * 4));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(fragment)
               : "r"(shared_address(&words[t % 8 * 12]))
               : "memory");
  report(kCopies, fragment);
  static_cast<volatile unsigned*>(words)[7 * kThreads + t] = x;  // For a later block to find.
}

// Its launch is over before the banks have finished its last store.
__global__ void end_on_a_store() {
  __shared__ double cells[32 * 32];
  static_cast<volatile double*>(cells)[32 * threadIdx.x] = 1;
}

int main() {
  constexpr int kCount = kBlocks * kThreads;
  static unsigned values[kKinds * kCount];
  for (int i = 0; i < kCount; ++i) values[i] = (i + 1) * 2654435761U;
  unsigned *in = nullptr, *spare = nullptr, *out = nullptr;
  cudaMalloc(&in, 4 * kCount);
  cudaMalloc(&spare, 4 * kCount);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(in, values, 4 * kCount, cudaMemcpyHostToDevice);
  for (int round = 0; round < 2; ++round) {
    end_on_a_store<<<1, 32>>>();
    every_path<<<kBlocks, kThreads>>>(in, spare, out);
  }
  if (cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;

  const char* const names[] = {"products", "floats", "special", "widths", "atomics", "generic", "copies", "unwritten"};
  for (int kind = 0; kind < kKinds; ++kind) {
    unsigned digest = 0;
    for (int i = 0; i < kCount; ++i) digest = digest * 31 + values[kind * kCount + i];
    std::printf("%s %08x\n", names[kind], digest);
  }
  return 0;
}
