// Four steps of a reaction-diffusion of two species in one launch, on tiles with halos in shared memory.
#include "common.h"

constexpr int kSteps = 4, kTile = 64, kInner = kTile - 2 * kSteps;

__global__ void __launch_bounds__(512) advance(const float2* in, float2* out, int side) {
  __shared__ float2 cells[kTile + 2][kTile + 2];
  const int x = threadIdx.x + 1, top = threadIdx.y * 8 + 1;
  const int corner = (blockIdx.y * kInner + top - 1) * side + blockIdx.x * kInner + threadIdx.x;
  float2 mine[8];
  for (int i = 0; i < 8; ++i) mine[i] = in[corner + i * side];
  for (int step = 0; step < kSteps; ++step) {
    __syncthreads();
    for (int i = 0; i < 8; ++i) cells[top + i][x] = mine[i];
    __syncthreads();
    for (int i = 0; i < 8; ++i) {
      const float2 c = mine[i], n = cells[top + i - 1][x], s = cells[top + i + 1][x];
      const float2 w = cells[top + i][x - 1], e = cells[top + i][x + 1];
      const float reaction = c.x * c.y * c.y / 64;
      mine[i].x += 0.125f * (n.x + s.x + w.x + e.x - 4 * c.x) - reaction + 0.03f * (1 - c.x);
      mine[i].y += 0.0625f * (n.y + s.y + w.y + e.y - 4 * c.y) + reaction - 0.09f * c.y;
    }
  }
  for (int i = 0; i < 8; ++i)
    if (min(x, top + i) > kSteps && max(x, top + i) <= kTile - kSteps) out[corner + i * side] = mine[i];
}

int main() {
  constexpr int kTiles = 36, kSide = kTiles * kInner + 2 * kSteps;
  Buffer<float> in(random_eighths(2 * kSide * kSide, 1)), out(2 * kSide * kSide);
  advance<<<dim3(kTiles, kTiles), dim3(kTile, 8)>>>(reinterpret_cast<float2*>(in.get()),
                                                    reinterpret_cast<float2*>(out.get()), kSide);
  finish();
  print_approximate("out", out.read());
}
