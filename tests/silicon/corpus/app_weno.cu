// Fifth-order WENO fluxes of four fields in double precision. A thread marches down a column with its windows in
// registers.
#include "common.h"

__device__ double reconstruct(const double (&u)[5]) {
  const auto weight = [](double ideal, double curve, double slope) {
    const double rough = 1e-6 + 13.0 / 12 * curve * curve + 0.25 * slope * slope;
    return ideal / (rough * rough);
  };
  const double a = weight(0.1, u[0] - 2 * u[1] + u[2], u[0] - 4 * u[1] + 3 * u[2]);
  const double b = weight(0.6, u[1] - 2 * u[2] + u[3], u[1] - u[3]);
  const double c = weight(0.3, u[2] - 2 * u[3] + u[4], 3 * u[2] - 4 * u[3] + u[4]);
  return (a * (2 * u[0] - 7 * u[1] + 11 * u[2]) + b * (5 * u[2] - u[1] + 2 * u[3]) + c * (2 * u[2] + 5 * u[3] - u[4])) /
         (6 * (a + b + c));
}

__global__ void __launch_bounds__(128) fluxes(const double* in, double* out, int n, int plane, int rows) {
  int at = blockIdx.y * rows * n + blockIdx.x * 128 + threadIdx.x;
  double u[4][5];
#pragma unroll
  for (int i = 0; i < 16; ++i) u[i / 4][i % 4 + 1] = in[i / 4 * plane + at + i % 4 * n];
  for (int row = 0; row < rows; ++row, at += n) {
#pragma unroll
    for (int field = 0; field < 4; ++field) {
      for (int i = 0; i < 4; ++i) u[field][i] = u[field][i + 1];
      u[field][4] = in[field * plane + at + 4 * n];
    }
#pragma unroll
    for (int field = 0; field < 4; ++field) out[field * plane + at] = reconstruct(u[field]);
  }
}

int main() {
  constexpr int kN = 1280, kRows = 16, kPlane = kN * (kN + 4);
  Buffer<double> in(random_eighths<double>(4 * kPlane, 1)), out(4 * kPlane);
  fluxes<<<dim3(kN / 128, kN / kRows), 128>>>(in.get(), out.get(), kN, kPlane, kRows);
  finish();
  print_approximate("fluxes", out.read());
}
