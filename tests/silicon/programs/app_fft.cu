// Radix-2 Fourier transforms of 512 points each, in shared memory. Argument: transforms.
#include "common.h"

__global__ void fft(float2* data) {
  __shared__ float2 point[512];
  const unsigned t = threadIdx.x;
  data += blockIdx.x * 512;
  for (unsigned i = t; i < 512; i += 256) point[__brev(i) >> 23] = data[i];
  for (unsigned half = 1; half < 512; half *= 2) {
    __syncthreads();
    const unsigned k = t & (half - 1), i = 2 * (t - k) + k;
    const float angle = -3.14159265f * k / half, c = __cosf(angle), s = __sinf(angle);
    const float2 a = point[i], b = point[i + half], turned = {b.x * c - b.y * s, b.x * s + b.y * c};
    point[i] = {a.x + turned.x, a.y + turned.y};
    point[i + half] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (unsigned i = t; i < 512; i += 256) data[i] = point[i];
}

int main(int argc, char** argv) {
  const int transforms = argument(argc, argv, 1, 2048);
  Buffer<float> data(random_eighths(transforms * 1024, 1));
  fft<<<transforms, 256>>>(reinterpret_cast<float2*>(data.get()));
  finish();
  print_approximate("spectrum", data.read());
}
