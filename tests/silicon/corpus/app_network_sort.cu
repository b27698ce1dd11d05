// A bitonic network in registers: a warp sorts 2,048 keys.
#include "common.h"

constexpr int kEach = 64;

__global__ void __launch_bounds__(128) sort_in_registers(int* keys) {
  const int lane = threadIdx.x % 32;
  keys += (blockIdx.x * 4 + threadIdx.x / 32) * 32 * kEach + lane;
  int mine[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) mine[i] = keys[i * 32];
  const auto order = [&](int a, int b) {
    const int low = min(mine[a], mine[b]);
    mine[b] = max(mine[a], mine[b]);
    mine[a] = low;
  };
  const auto clean = [&](int widest) {
#pragma unroll
    for (int gap = kEach / 2; gap > 0; gap /= 2)
#pragma unroll
      for (int i = 0; i < kEach; ++i)
        if (gap <= widest && (i & gap) == 0) order(i, i + gap);
  };
#pragma unroll
  for (int run = 2; run <= kEach; run *= 2) {
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      if ((i & run / 2) == 0) order(i, i ^ (run - 1));
    clean(run / 4);
  }
#pragma unroll 1
  for (int run = 2; run <= 32; run *= 2) {
    const auto keep = [&](int own, int other, int gap) {
      return (lane & gap) == 0 ? min(own, other) : max(own, other);
    };
#pragma unroll
    for (int i = 0; i < kEach / 2; ++i) {
      const int a = __shfl_xor_sync(~0u, mine[kEach - 1 - i], run - 1), b = __shfl_xor_sync(~0u, mine[i], run - 1);
      mine[i] = keep(mine[i], a, run / 2);
      mine[kEach - 1 - i] = keep(mine[kEach - 1 - i], b, run / 2);
    }
#pragma unroll 1
    for (int gap = run / 4; gap > 0; gap /= 2)
#pragma unroll
      for (int i = 0; i < kEach; ++i) mine[i] = keep(mine[i], __shfl_xor_sync(~0u, mine[i], gap), gap);
    clean(kEach / 2);
  }
#pragma unroll
  for (int i = 0; i < kEach; ++i) keys[i * 32] = mine[i];
}

int main() {
  constexpr int kBlocks = 1024;
  Buffer<int> keys(random_integers<int>(kBlocks * 128 * kEach, 1 << 30, 1));
  sort_in_registers<<<kBlocks, 128>>>(keys.get());
  finish();
  print_digest("keys", keys.read());
}
