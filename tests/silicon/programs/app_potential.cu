// The electric potential on a plane, from charges in constant memory, two points a thread. Argument: side.
#include "common.h"

constexpr int kCharges = 200;
__constant__ float4 charges[kCharges];

__global__ void potential(float* plane, int n, int count, float spacing) {
  const int x = blockIdx.x * blockDim.x * 2 + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float near = 0, far = 0;
  for (int i = 0; i < count; ++i) {
    const float dx = x * spacing - charges[i].x, dy = y * spacing - charges[i].y, further = dx + blockDim.x * spacing;
    const float rest = dy * dy + charges[i].z * charges[i].z + 0.5f;
    near += charges[i].w * rsqrtf(dx * dx + rest);
    far += charges[i].w * rsqrtf(further * further + rest);
  }
  plane[y * n + x] += near;
  plane[y * n + x + blockDim.x] += far;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 352);
  CHECK(cudaMemcpyToSymbol(charges, random_integers<float>(4 * kCharges, 40, 1).data(), sizeof(charges)));
  Buffer<float> plane(n * n);
  potential<<<dim3(n / 32, n / 8), dim3(16, 8)>>>(plane.get(), n, kCharges, 0.1f);
  finish();
  print_approximate("potential", plane.read());
}
