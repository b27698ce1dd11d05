// Each query keeps its nearest points in a sorted local array. Argument: queries.
#include "common.h"

constexpr int kKept = 12;

__global__ void nearest(const float2* points, const float2* queries, float* farthest, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 q = queries[i];
  float best[kKept];
  for (float& distance : best) distance = 1e9f;
  for (int j = 0; j < count; ++j) {
    const float dx = points[j].x - q.x, dy = points[j].y - q.y, distance = dx * dx + dy * dy;
    if (distance >= best[kKept - 1]) continue;
    int place = kKept - 1;
#pragma unroll 1
    for (; place > 0 && best[place - 1] > distance; --place) best[place] = best[place - 1];
    best[place] = distance;
  }
  farthest[i] = best[kKept - 1];
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 24576), count = 96;
  Buffer<float> points(random_eighths(2 * count, 1)), queries(random_eighths(2 * n, 2)), farthest(n);
  nearest<<<n / 128, 128>>>(reinterpret_cast<float2*>(points.get()), reinterpret_cast<float2*>(queries.get()),
                            farthest.get(), count);
  finish();
  print_digest("farthest", farthest.read());
}
