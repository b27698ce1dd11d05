// A Lax-Friedrichs step of the shallow-water equations.
#include "common.h"

__global__ void step(const float* h, const float* hu, const float* hv, float* next, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x + 1, y = blockIdx.y * 8 + threadIdx.y + 1;
  if (x >= n - 1 || y >= n - 1) return;
  float3 sum = {};
#pragma unroll
  for (int side = 0; side < 4; ++side) {
    const int at = y * n + x + (side % 2 ? 1 : -1) * (side < 2 ? 1 : n);
    const float depth = h[at] + 4, u = hu[at], v = hv[at], sign = side % 2 ? -0.0625f : 0.0625f;
    const float along = side < 2 ? u : v, speed = along / depth, pressure = 4.9f * depth * depth;
    sum.x += 0.25f * depth + sign * along;
    sum.y += 0.25f * u + sign * (u * speed + (side < 2 ? pressure : 0));
    sum.z += 0.25f * v + sign * (v * speed + (side < 2 ? 0 : pressure));
  }
  next[y * n + x] = sum.x, next[(n + y) * n + x] = sum.y, next[(2 * n + y) * n + x] = sum.z;
}

int main() {
  constexpr int kN = 2178;
  Buffer<float> h(random_eighths(kN * kN, 1)), hu(random_eighths(kN * kN, 2)), hv(random_eighths(kN * kN, 3)),
      next(3 * kN * kN);
  step<<<dim3(68, 272), dim3(32, 8)>>>(h.get(), hu.get(), hv.get(), next.get(), kN);
  finish();
  print_approximate("next", next.read());
}
