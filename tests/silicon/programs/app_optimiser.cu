// One step of the Adam optimiser, in a loop over the grid. Argument: weights.
#include "common.h"

__global__ void adam(float* weights, float* means, float* squares, const float* gradients, int n, int step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    means[i] = 0.9f * means[i] + 0.1f * gradients[i];
    squares[i] = 0.999f * squares[i] + 0.001f * gradients[i] * gradients[i];
    weights[i] -= 0.01f * means[i] / (1 - powf(0.9f, step)) / (sqrtf(squares[i] / (1 - powf(0.999f, step))) + 1e-8f);
  }
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 1500000);
  std::vector<float> positive = random_integers<float>(n, 8, 3);
  for (float& square : positive) square += 1;
  Buffer<float> weights(random_eighths(n, 1)), means(random_eighths(n, 2)), squares(positive), gradients(random_eighths(n, 4));
  adam<<<1024, 256>>>(weights.get(), means.get(), squares.get(), gradients.get(), n, 10);
  finish();
  print_approximate("weights", weights.read());
}
