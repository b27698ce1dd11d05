// Rebuilds a slice from its projections, through a texture with linear filtering. Argument: side.
#include "common.h"

constexpr int kAngles = 90;

__global__ void back_project(cudaTextureObject_t projections, float* slice, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0, cosine = 1, sine = 0;
  for (int angle = 0; angle < kAngles; ++angle) {
    sum += tex2D<float>(projections, (x - n / 2) * cosine + (y - n / 2) * sine + n, angle + 0.5f);
    const float next = cosine * 0.99939f - sine * 0.0349f;
    sine = sine * 0.99939f + cosine * 0.0349f, cosine = next;
  }
  slice[y * n + x] = sum;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 384);
  Buffer<float> rays(random_integers<float>(2 * n * kAngles, 16, 1)), slice(n * n);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {rays.get(), cudaCreateChannelDesc<float>(), size_t(2 * n), kAngles, 2 * n * sizeof(float)};
  cudaTextureDesc sampling{};
  sampling.filterMode = cudaFilterModeLinear;
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  back_project<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(texture, slice.get(), n);
  finish();
  print_approximate("slice", slice.read());
}
