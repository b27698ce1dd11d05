// A convolution over channels, pooling, and an activation in half precision. Argument: images.
#include <cuda_fp16.h>

#include "common.h"

constexpr int kSide = 32, kInputs = 8, kOutputs = 16;

__global__ void convolve(const float* in, const float* weights, float* out) {
  const int x = threadIdx.x, y = blockIdx.x * 8 + threadIdx.y, channel = blockIdx.y, image = blockIdx.z;
  float sum = 0;
  for (int c = 0; c < kInputs; ++c) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (x + dx < 0 || x + dx >= kSide || y + dy < 0 || y + dy >= kSide) continue;
        sum += in[((image * kInputs + c) * kSide + y + dy) * kSide + x + dx] *
               weights[(channel * kInputs + c) * 9 + dy * 3 + dx + 4];
      }
    }
  }
  out[((image * kOutputs + channel) * kSide + y) * kSide + x] = sum;
}

__global__ void pool(const float* in, half* out, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, half_side = side / 2;
  const float* corner = in + i / half_side * 2 * side + i % half_side * 2;
  out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[side], corner[side + 1])) / 8;
}

__global__ void activate(const half* in, float* out, int copies) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int copy = 0; copy < copies; ++copy) {
    const float x = __half2float(in[i]) - copy * 0.125f;
    out[copy * gridDim.x * blockDim.x + i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
  }
}

int main(int argc, char** argv) {
  const int images = argument(argc, argv, 1, 24), size = images * kOutputs * kSide * kSide, copies = 24;
  Buffer<float> in(random_eighths(images * kInputs * kSide * kSide, 1)), weights(random_eighths(kOutputs * kInputs * 9, 2));
  Buffer<float> features(size), out(size / 4 * copies);
  Buffer<half> pooled(size / 4);
  convolve<<<dim3(kSide / 8, kOutputs, images), dim3(kSide, 8)>>>(in.get(), weights.get(), features.get());
  pool<<<size / 4 / 256, 256>>>(features.get(), pooled.get(), kSide);
  activate<<<size / 4 / 256, 256>>>(pooled.get(), out.get(), copies);
  finish();
  print_digest("features", features.read());
  print_approximate("out", out.read());
}
