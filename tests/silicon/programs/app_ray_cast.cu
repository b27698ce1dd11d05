// Casts a ray per pixel at spheres kept as an array of structures. Argument: side.
#include "common.h"

struct Sphere {
  float x, y, z, radius, shade;
};

__global__ void cast(const Sphere* spheres, int count, float* image, int n) {
  const int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
  const float x = (px - n / 2) * (1.0f / 128), y = (py - n / 2) * (1.0f / 128);
  float front = -1e9f, colour = 0;
  for (int i = 0; i < count; ++i) {
    const float dx = x - spheres[i].x, dy = y - spheres[i].y, radius = spheres[i].radius / 2;
    if (dx * dx + dy * dy >= radius * radius) continue;
    const float dz = sqrtf(radius * radius - dx * dx - dy * dy);
    if (dz + spheres[i].z > front) front = dz + spheres[i].z, colour = spheres[i].shade * dz / radius;
  }
  image[py * n + px] = colour;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 512), count = 40;
  Buffer<float> spheres(random_eighths(5 * count, 1)), image(n * n);
  cast<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(reinterpret_cast<Sphere*>(spheres.get()), count, image.get(), n);
  finish();
  print_approximate("image", image.read());
}
