// Winograd's transform of 6 x 6 tiles, for 3 x 3 convolutions. A thread takes a tile of two channels.
#include "common.h"

constexpr int kSide = 58, kPairs = 64, kTiles = 14;

__device__ void transform(float* v, int stride) {
  const float a = v[0], b = v[stride], c = v[2 * stride], d = v[3 * stride], e = v[4 * stride], f = v[5 * stride];
  v[0] = 4 * a - 5 * c + e, v[5 * stride] = 4 * b - 5 * d + f;
  v[stride] = e + d - 4 * (b + c), v[2 * stride] = e - d + 4 * (b - c);
  v[3 * stride] = e - c + 2 * (d - b), v[4 * stride] = e - c + 2 * (b - d);
}

__global__ void __launch_bounds__(kPairs) transform_tiles(const float2* images, float2* out) {
  const int tile = (blockIdx.z * kTiles + blockIdx.y) * kTiles + blockIdx.x, tiles = gridDim.z * kTiles * kTiles;
  images += ((blockIdx.z * kSide + blockIdx.y * 4) * kSide + blockIdx.x * 4) * kPairs + threadIdx.x;
  float first[36], second[36];
#pragma unroll
  for (int i = 0; i < 36; ++i) {
    const float2 pair = images[(i / 6 * kSide + i % 6) * kPairs];
    first[i] = pair.x, second[i] = pair.y;
  }
#pragma unroll
  for (int i = 0; i < 6; ++i) transform(first + 6 * i, 1), transform(second + 6 * i, 1);
#pragma unroll
  for (int i = 0; i < 6; ++i) transform(first + i, 6), transform(second + i, 6);
#pragma unroll
  for (int i = 0; i < 36; ++i) out[(i * tiles + tile) * kPairs + threadIdx.x] = {first[i], second[i]};
}

int main() {
  constexpr int kImages = 32;
  Buffer<float> images(random_eighths(kImages * kSide * kSide * kPairs * 2, 1)),
      out(kImages * kTiles * kTiles * 36 * kPairs * 2);
  transform_tiles<<<dim3(kTiles, kTiles, kImages), kPairs>>>(reinterpret_cast<float2*>(images.get()),
                                                             reinterpret_cast<float2*>(out.get()));
  finish();
  print_digest("out", out.read());
}
