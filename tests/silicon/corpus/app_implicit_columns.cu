// Implicit vertical diffusion: a thread solves its column's tridiagonal system of 48 levels in registers.
#include "common.h"

constexpr int kLevels = 48;

__global__ void __launch_bounds__(128) diffuse(const float* __restrict__ mixing, float* field, int columns) {
  const int column = blockIdx.x * 128 + threadIdx.x;
  float upper[kLevels], right[kLevels], below = 0;
#pragma unroll
  for (int z = 0; z < kLevels; ++z) {
    const float above = z + 1 < kLevels ? fabsf(mixing[z * columns + column]) : 0;
    const float scale = __frcp_rn(1 + above + below - (z != 0 ? below * upper[z - 1] : 0));
    upper[z] = above * scale;
    right[z] = (field[z * columns + column] + (z != 0 ? below * right[z - 1] : 0)) * scale;
    below = above;
  }
  float value = 0;
#pragma unroll
  for (int z = kLevels - 1; z >= 0; --z) field[z * columns + column] = value = right[z] + upper[z] * value;
}

int main() {
  constexpr int kColumns = 512 * 448;
  Buffer<float> mixing(random_eighths(kColumns * kLevels, 1)), field(random_eighths(kColumns * kLevels, 2));
  diffuse<<<kColumns / 128, 128>>>(mixing.get(), field.get(), kColumns);
  finish();
  print_approximate("field", field.read());
}
