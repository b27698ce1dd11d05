// The stresses of elastic waves on a staggered grid, to fourth order.
#include "common.h"

__global__ void stresses(const float* vx, const float* vy, const float2* moduli, float* xx, float* yy, float* xy,
                         int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
  if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
  const auto slope = [](const float* f, int step) {
    return 1.125f * (f[0] - f[-step]) - (f[step] - f[-2 * step]) / 24;
  };
  const float along = slope(vx + at, 1), across = slope(vy + at, n);
  const float2 m = moduli[at];
  xx[at] += (m.x + 2 * m.y) * along + m.x * across;
  yy[at] += (m.x + 2 * m.y) * across + m.x * along;
  xy[at] += m.y * (slope(vx + at + n, n) + slope(vy + at + 1, 1));
}

int main() {
  constexpr int kN = 2048, kCount = kN * kN;
  Buffer<float> vx(random_eighths(kCount, 1)), vy(random_eighths(kCount, 2)), moduli(random_eighths(2 * kCount, 3));
  Buffer<float> xx(kCount), yy(kCount), xy(kCount);
  stresses<<<dim3(kN / 64, kN / 4), dim3(64, 4)>>>(vx.get(), vy.get(), reinterpret_cast<float2*>(moduli.get()),
                                                   xx.get(), yy.get(), xy.get(), kN);
  finish();
  print_approximate("xy", xy.read());
}
