// The gradient's square within spectral elements of 10 x 10 x 10 points, in double precision. A thread keeps a pencil.
#include "common.h"

constexpr int kN = 10;

__global__ void __launch_bounds__(kN* kN)
    gradients(const double* u, const double* metric, const double* matrix, double* out) {
  __shared__ double d[kN][kN], plane[kN][kN];
  const int i = threadIdx.x, j = threadIdx.y, first = blockIdx.x * kN * kN * kN + j * kN + i;
  d[j][i] = matrix[j * kN + i];
  double pencil[kN], result[kN] = {};
#pragma unroll
  for (int k = 0; k < kN; ++k) pencil[k] = u[first + k * kN * kN];
#pragma unroll
  for (int k = 0; k < kN; ++k) {
    __syncthreads();
    plane[j][i] = pencil[k];
    __syncthreads();
    double r = 0, s = 0, t = 0;
#pragma unroll
    for (int m = 0; m < kN; ++m) r += d[m][i] * plane[j][m], s += d[m][j] * plane[m][i], t += d[m][k] * pencil[m];
    const double flux = metric[first + k * kN * kN] * (r * r + s * s + t * t);
#pragma unroll
    for (int m = 0; m < kN; ++m) result[m] += d[m][k] * flux;
  }
#pragma unroll
  for (int k = 0; k < kN; ++k) out[first + k * kN * kN] = result[k];
}

int main() {
  constexpr int kElements = 4000, kCount = kElements * kN * kN * kN;
  Buffer<double> u(random_eighths<double>(kCount, 1)), metric(random_eighths<double>(kCount, 2));
  Buffer<double> matrix(random_eighths<double>(kN * kN, 3)), out(kCount);
  gradients<<<kElements, dim3(kN, kN)>>>(u.get(), metric.get(), matrix.get(), out.get());
  finish();
  print_approximate("out", out.read());
}
