// The backward pass of an RMS normalisation. A block keeps a row, and its share of the weights' gradient, in registers.
#include "common.h"

constexpr int kWidth = 4096, kEach = kWidth / 4 / 128;

__global__ void __launch_bounds__(128) backward(const float4* x, const float4* dy, float4* dx, float4* dw, int rows) {
  __shared__ float2 partial[4];
  float4 weights[kEach] = {};
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    const int first = row * (kWidth / 4) + threadIdx.x;
    float4 a[kEach], g[kEach];
    float squares = 0, products = 0;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      a[i] = x[first + 128 * i], g[i] = dy[first + 128 * i];
      squares += a[i].x * a[i].x + a[i].y * a[i].y + a[i].z * a[i].z + a[i].w * a[i].w;
      products += a[i].x * g[i].x + a[i].y * g[i].y + a[i].z * g[i].z + a[i].w * g[i].w;
    }
    for (int distance = 16; distance > 0; distance /= 2)
      squares += __shfl_xor_sync(~0u, squares, distance), products += __shfl_xor_sync(~0u, products, distance);
    __syncthreads();
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = {squares, products};
    __syncthreads();
    squares = partial[0].x + partial[1].x + partial[2].x + partial[3].x;
    const float r = rsqrtf(squares / kWidth), c = (partial[0].y + partial[1].y + partial[2].y + partial[3].y) / squares;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const float4 u = a[i], v = g[i], w = weights[i];
      dx[first + 128 * i] = {r * (v.x - c * u.x), r * (v.y - c * u.y), r * (v.z - c * u.z), r * (v.w - c * u.w)};
      weights[i] = {w.x + r * u.x * v.x, w.y + r * u.y * v.y, w.z + r * u.z * v.z, w.w + r * u.w * v.w};
    }
  }
  for (int i = 0; i < kEach; ++i) dw[blockIdx.x * (kWidth / 4) + threadIdx.x + 128 * i] = weights[i];
}

int main() {
  constexpr int kRows = 4752, kBlocks = 396;
  Buffer<float> x(random_eighths(kRows * kWidth, 1)), dy(random_eighths(kRows * kWidth, 2)), dx(kRows * kWidth),
      dw(kBlocks * kWidth);
  const auto quads = [](Buffer<float>& buffer) { return reinterpret_cast<float4*>(buffer.get()); };
  backward<<<kBlocks, 128>>>(quads(x), quads(dy), quads(dx), quads(dw), kRows);
  finish();
  print_approximate("dx", dx.read());
}
