// A gated linear layer on tensor cores: two FP16 products that share their input, and SiLU of one times the other.
#include "tiles.h"

constexpr int kPitch = 72;

__global__ void __launch_bounds__(128) gated(const __half* x, const __half* w, __half2* out, int n, int depth) {
  __shared__ __align__(16) __half tiles[2][160][kPitch];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const auto fetch = [&](int k) {
    for (int i = threadIdx.x; i < 160 * 8 && k < depth; i += 128) {
      const int row = i / 8;
      const __half* const from =
          row < 64 ? x + (blockIdx.y * 64 + row) * depth : w + (blockIdx.x * 96 + row - 64) * depth;
      copy_async(&tiles[k / 64 % 2][row][i % 8 * 8], from + k + i % 8 * 8);
    }
    commit_copies();
  };
  float sums[12][4] = {};
  fetch(0);
  for (int k = 0; k < depth; k += 64) {
    await_copies<0>();
    fetch(k + 64);
#pragma unroll
    for (int step = 0; step < 64; step += 16) {
      uint32_t left[4], right[4];
      load_fragments(left, &tiles[k / 64 % 2][warp * 16 + lane % 16][step + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 6; ++j) {
        load_fragments(right, &tiles[k / 64 % 2][64 + j * 16 + lane % 16][step + lane / 16 * 8]);
        multiply(sums[2 * j], left, right[0], right[2]);
        multiply(sums[2 * j + 1], left, right[1], right[3]);
      }
    }
  }
  const auto gate = [&](int j, int i) {
    return sums[2 * j][i] / (64 + 64 * __expf(-sums[2 * j][i] / 64)) * sums[2 * j + 1][i] / 64;
  };
#pragma unroll
  for (int i = 0; i < 12; ++i) {
    const int row = blockIdx.y * 64 + warp * 16 + i % 2 * 8 + lane / 4;
    out[row * (n / 2) + blockIdx.x * 24 + i / 2 * 4 + lane % 4] =
        __floats2half2_rn(gate(i / 2, i % 2 * 2), gate(i / 2, i % 2 * 2 + 1));
  }
}

int main() {
  constexpr int kRows = 2048, kN = 1536, kDepth = 1024;
  Buffer<__half> x(random_halves(kRows * kDepth, 1)), w(random_halves(2 * kN * kDepth, 2)), out(kRows * kN);
  gated<<<dim3(kN / 48, kRows / 64), 128>>>(x.get(), w.get(), reinterpret_cast<__half2*>(out.get()), kN, kDepth);
  finish();
  const std::vector<__half> halves = out.read();
  print_approximate("out", std::vector<float>(halves.begin(), halves.end()));
}
