// Rotates pairs of features by an angle that grows with their token's position. Argument: tokens.
#include "common.h"

constexpr int kHeads = 8, kPairs = 64;

__global__ void rotate(float2* features, int count) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  const int position = at / (kHeads * kPairs), pair = at % kPairs;
  float sine, cosine;
  sincosf(position * expf(-9.21f * pair / kPairs), &sine, &cosine);
  const float2 value = features[at];
  features[at] = {value.x * cosine - value.y * sine, value.x * sine + value.y * cosine};
}

int main(int argc, char** argv) {
  const int count = argument(argc, argv, 1, 2500) * kHeads * kPairs;
  Buffer<float> features(random_eighths(2 * count, 1));
  rotate<<<(count + 255) / 256, 256>>>(reinterpret_cast<float2*>(features.get()), count);
  finish();
  print_approximate("features", features.read());
}
