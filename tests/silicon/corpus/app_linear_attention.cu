// Linear attention as a recurrence. A thread keeps a column of its head's 64 x 64 state in registers.
#include "common.h"

constexpr int kHead = 64;

__global__ void __launch_bounds__(kHead) recur(const float* q, const float* k, const float* v, float* out, int length) {
  __shared__ float query[kHead], key[kHead];
  float state[kHead] = {};
  for (int at = blockIdx.x * length * kHead + threadIdx.x, step = 0; step < length; ++step, at += kHead) {
    __syncthreads();
    query[threadIdx.x] = q[at], key[threadIdx.x] = k[at];
    const float value = v[at];
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kHead; ++i) {
      state[i] = 0.875f * state[i] + key[i] * value;
      sum += query[i] * state[i];
    }
    out[at] = sum;
  }
}

int main() {
  constexpr int kLength = 96, kHeads = 512, kCount = kLength * kHeads * kHead;
  Buffer<float> q(random_eighths(kCount, 1)), k(random_eighths(kCount, 2)), v(random_eighths(kCount, 3)), out(kCount);
  recur<<<kHeads, kHead>>>(q.get(), k.get(), v.get(), out.get(), kLength);
  finish();
  print_approximate("out", out.read());
}
