// Edge-preserving diffusion of an image: coefficients with many divisions, then the update. Argument: side.
#include "common.h"

__global__ void coefficients(const float* image, float4* slopes, float* weights, int n, float noise) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const float here = image[y * n + x];
  const float up = image[max(y - 1, 0) * n + x] - here, down = image[min(y + 1, n - 1) * n + x] - here;
  const float left = image[y * n + max(x - 1, 0)] - here, right = image[y * n + min(x + 1, n - 1)] - here;
  const float gradient = (up * up + down * down + left * left + right * right) / (here * here);
  const float curve = (up + down + left + right) / here, scale = 1 + curve / 4;
  const float speckle = (gradient / 2 - curve * curve / 16) / (scale * scale);
  slopes[y * n + x] = {up, down, left, right};
  weights[y * n + x] = fminf(fmaxf(1 / (1 + (speckle - noise) / (noise * (1 + noise))), 0), 1);
}

__global__ void diffuse(float* image, const float4* slopes, const float* weights, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const float4 slope = slopes[y * n + x];
  image[y * n + x] += (weights[y * n + x] * (slope.x + slope.z) + weights[min(y + 1, n - 1) * n + x] * slope.y +
                       weights[y * n + min(x + 1, n - 1)] * slope.w) / 8;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 800);
  std::vector<float> levels = random_integers<float>(n * n, 100, 1);
  for (float& level : levels) level += 50;
  Buffer<float> image(levels), weights(n * n);
  Buffer<float4> slopes(n * n);
  const dim3 grid((n + 15) / 16, (n + 15) / 16), block(16, 16);
  coefficients<<<grid, block>>>(image.get(), slopes.get(), weights.get(), n, 0.05f);
  diffuse<<<grid, block>>>(image.get(), slopes.get(), weights.get(), n);
  finish();
  print_approximate("image", image.read());
}
