// A wide layer's partial sums through shared memory, then its weights' update with momentum. Argument: inputs.
#include "common.h"

constexpr int kHidden = 16;

__global__ void forward(const float* inputs, const float* weights, float* sums) {
  __shared__ float input[kHidden], products[kHidden][kHidden];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.x * kHidden + y;
  if (x == 0) input[y] = inputs[row];
  __syncthreads();
  products[y][x] = weights[row * (kHidden + 1) + x + 1] * input[y];
  __syncthreads();
  for (int step = 2; step <= kHidden; step *= 2) {
    if (y % step == 0) products[y][x] += products[y + step / 2][x];
    __syncthreads();
  }
  if (x == 0) sums[row] = products[0][y];
}

__global__ void adjust(const float* errors, const float* inputs, float* weights, float* changes) {
  const int row = blockIdx.x * kHidden + threadIdx.y, at = row * (kHidden + 1) + threadIdx.x + 1;
  const float change = 0.25f * errors[threadIdx.x] * inputs[row] + 0.5f * changes[at];
  weights[at] += change;
  changes[at] = change;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 65536);
  Buffer<float> inputs(random_eighths(n, 1)), weights(random_eighths(n * (kHidden + 1), 2)), sums(n);
  Buffer<float> errors(random_eighths(kHidden, 3)), changes(random_eighths(n * (kHidden + 1), 4));
  forward<<<n / kHidden, dim3(kHidden, kHidden)>>>(inputs.get(), weights.get(), sums.get());
  adjust<<<n / kHidden, dim3(kHidden, kHidden)>>>(errors.get(), inputs.get(), weights.get(), changes.get());
  finish();
  print_digest("sums", sums.read());
  print_digest("weights", weights.read());
}
