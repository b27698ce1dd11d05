// A step of all-pairs shortest paths as a min-plus product, 8 x 8 results a thread.
#include "common.h"

__global__ void __launch_bounds__(256) min_plus(const int4* a, const int4* b, int* c, int n, int depth) {
  __shared__ int4 tiles[2][8][32];
  const int t = threadIdx.x;
  int best[8][8];
#pragma unroll
  for (int i = 0; i < 64; ++i) best[i / 8][i % 8] = 1 << 30;
  for (int k = 0; k < depth; k += 8) {
    tiles[0][t / 32][t % 32] = a[(k + t / 32) * (n / 4) + blockIdx.y * 32 + t % 32];
    tiles[1][t / 32][t % 32] = b[(k + t / 32) * (n / 4) + blockIdx.x * 32 + t % 32];
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 8; ++step) {
      const int4 p = tiles[0][step][t / 16], q = tiles[0][step][t / 16 + 16];
      const int4 r = tiles[1][step][t % 16], s = tiles[1][step][t % 16 + 16];
      const int from[8] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w}, to[8] = {r.x, r.y, r.z, r.w, s.x, s.y, s.z, s.w};
#pragma unroll
      for (int i = 0; i < 64; ++i) best[i / 8][i % 8] = min(best[i / 8][i % 8], from[i / 8] + to[i % 8]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = blockIdx.y * 128 + i / 32 * 64 + t / 16 * 4 + i / 8 % 4;
    c[row * n + blockIdx.x * 128 + i / 4 % 2 * 64 + t % 16 * 4 + i % 4] = best[i / 8][i % 8];
  }
}

int main() {
  constexpr int kN = 2048, kDepth = 192;
  Buffer<int> a(random_integers<int>(kN * kDepth, 9999, 1)), b(random_integers<int>(kN * kDepth, 9999, 2)), c(kN * kN);
  min_plus<<<dim3(kN / 128, kN / 128), 256>>>(reinterpret_cast<int4*>(a.get()), reinterpret_cast<int4*>(b.get()),
                                              c.get(), kN, kDepth);
  finish();
  print_digest("c", c.read());
}
