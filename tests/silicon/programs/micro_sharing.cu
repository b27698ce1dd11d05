// Blocks that load and store parts of the same lines.
#include "common.h"

// A tile's update in a blocked factorisation. Its three sources and its result may each be in a matrix of their own.
template <int kWidth>
__global__ void update(const float* tops, const float* sides, const float* old, float* out, int n, float limit) {
  __shared__ float top[16][16], side[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  const int across = threadIdx.x % kWidth, down = threadIdx.x / kWidth;
  top[y][x] = tops[y * n + blockIdx.x * 16 + x];
  side[y][x] = sides[(blockIdx.y * 16 + y) * n + x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += side[y][k] * top[k][x];
  const int block = blockIdx.y * gridDim.x + blockIdx.x, in_row = gridDim.x * 16 / kWidth;
  const int at = (block / in_row * (256 / kWidth) + down) * n + block % in_row * kWidth + across;
  sum += old[at];
  if (sum < limit) out[at] = sum;
}

// Two loads and stores in turn, of runs of 32 words that start `skew` words into a line.
__global__ void twice(const float* a, float* a_out, const float* b, float* b_out, int n, int skew, float limit) {
  const int at = (blockIdx.y * 8 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x + skew;
  const float first = a[at];
  if (first < limit) a_out[at] = first;
  const float second = b[at + (first > 9)];
  if (second < limit) b_out[at] = second;
}

int main() {
  constexpr int kWords = 2100 * 2100;
  Buffer<float> m(kWords), edges(kWords), other(kWords), last(kWords);
  const auto done = [](const char* what, int detail) { finish(), std::printf("%s %d\n", what, detail); };
  const dim3 tiles(96, 96);
  for (int n : {2048, 2080}) {
    update<16><<<tiles, 256>>>(edges.get(), edges.get(), m.get(), m.get(), n, 1), done("half lines in place, pitch", n);
    update<16><<<tiles, 256>>>(edges.get(), edges.get(), m.get(), other.get(), n, 1), done("half lines elsewhere, pitch", n);
    update<16><<<tiles, 256>>>(edges.get(), edges.get(), m.get(), m.get(), n, -1), done("half lines unstored, pitch", n);
    update<32><<<tiles, 256>>>(edges.get(), edges.get(), m.get(), m.get(), n, 1), done("lines in place, pitch", n);
    update<32><<<tiles, 256>>>(edges.get(), edges.get(), m.get(), m.get(), n, -1), done("lines unstored, pitch", n);
  }
  const dim3 grid(38, 150), block(32, 8);
  for (int skew : {0, 16, 8, 1}) {
    twice<<<grid, block>>>(m.get(), m.get(), edges.get(), edges.get(), 1216, skew, 1), done("twice in place, skew", skew);
    twice<<<grid, block>>>(m.get(), other.get(), edges.get(), last.get(), 1216, skew, 1), done("twice elsewhere, skew", skew);
    twice<<<grid, block>>>(m.get(), m.get(), edges.get(), edges.get(), 1216, skew, -1), done("twice unstored, skew", skew);
  }
}
