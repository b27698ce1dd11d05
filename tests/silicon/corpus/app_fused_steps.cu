// Eight steps of a five-point stencil at once. A warp keeps a tile in registers, and trades its edges by shuffles.
#include "common.h"

constexpr int kRows = 40, kSteps = 8, kWidth = 48 * 64 + 16, kHeight = 24 * 100 + 16;

__global__ void __launch_bounds__(128) relax(const float* __restrict__ from, float* __restrict__ to) {
  const int lane = threadIdx.x % 32;
  const int at = blockIdx.y * 24 * kWidth + (blockIdx.x * 4 + threadIdx.x / 32) * 48 + lane * 2;
  float2 cells[kRows];
#pragma unroll
  for (int r = 0; r < kRows; ++r) cells[r] = *reinterpret_cast<const float2*>(from + at + r * kWidth);
#pragma unroll 1
  for (int step = 0; step < kSteps; ++step) {
    float2 above = cells[0];
#pragma unroll
    for (int r = 1; r < kRows - 1; ++r) {
      const float2 old = cells[r];
      const float west = __shfl_up_sync(~0u, old.y, 1), east = __shfl_down_sync(~0u, old.x, 1);
      cells[r] = {0.25f * (west + old.y + above.x + cells[r + 1].x), 0.25f * (old.x + east + above.y + cells[r + 1].y)};
      above = old;
    }
  }
  if (lane < 4 || lane >= 28) return;
#pragma unroll
  for (int r = kSteps; r < kRows - kSteps; ++r) *reinterpret_cast<float2*>(to + at + r * kWidth) = cells[r];
}

int main() {
  Buffer<float> from(random_eighths(kWidth * kHeight, 1)), to(kWidth * kHeight);
  relax<<<dim3(16, 100), 128>>>(from.get(), to.get());
  finish();
  print_digest("cells", to.read());
}
