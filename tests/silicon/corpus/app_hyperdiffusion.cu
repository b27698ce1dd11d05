// A weather model's horizontal diffusion in double precision: a Laplacian of a Laplacian, with limited fluxes.
#include "common.h"

constexpr int kSide = 256, kHalo = 2, kPitch = kSide + 2 * kHalo, kLevels = 80;

__device__ double laplacian(const double* at) { return 4 * at[0] - at[-1] - at[1] - at[-kPitch] - at[kPitch]; }
__device__ double flux(const double* at, int step) {
  const double change = laplacian(at + step) - laplacian(at);
  return change * (at[step] - at[0]) > 0 ? 0 : change;
}

__global__ void diffuse(const double* __restrict__ in, const double* __restrict__ weights, double* out) {
  const int x = blockIdx.x * 32 + threadIdx.x + kHalo, y = blockIdx.y * 8 + threadIdx.y + kHalo;
#pragma unroll 2
  for (int z = blockIdx.z * 8; z < blockIdx.z * 8 + 8; ++z) {
    const int i = (z * kPitch + y) * kPitch + x;
    const double* const at = in + i;
    out[i] = *at - weights[i] * (flux(at, 1) - flux(at - 1, 1) + flux(at, kPitch) - flux(at - kPitch, kPitch));
  }
}

int main() {
  constexpr int kCells = kPitch * kPitch * kLevels;
  Buffer<double> in(random_eighths<double>(kCells, 1)), weights(random_eighths<double>(kCells, 2)), out(kCells);
  diffuse<<<dim3(kSide / 32, kSide / 8, kLevels / 8), dim3(32, 8)>>>(in.get(), weights.get(), out.get());
  finish();
  print_digest("out", out.read());
}
