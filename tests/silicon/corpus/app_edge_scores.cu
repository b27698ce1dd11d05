// A graph network's attention scores: for each edge, the product of its two nodes' 32 features. Eight lanes take an
// edge.
#include "graphs.h"

__global__ void score_edges(const int* starts, const int* targets, const float4* features, float* scores) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const float4 own = features[node * 8 + lane % 8];
  for (int first = starts[node], end = starts[node + 1]; first < end; first += 4) {
    const int edge = first + lane / 8;
    const float4 other = edge < end ? features[targets[edge] * 8 + lane % 8] : float4{};
    float sum = own.x * other.x + own.y * other.y + own.z * other.z + own.w * other.w;
    for (int step = 4; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (edge < end && lane % 8 == 0) scores[edge] = sum;
  }
}

int main() {
  constexpr int kNodes = 1 << 17;
  const Graph graph(kNodes, 20, 5);
  Buffer<int> starts(graph.starts), targets(graph.targets);
  Buffer<float> features(random_eighths(kNodes * 32, 1)), scores(graph.targets.size());
  score_edges<<<kNodes / 8, 256>>>(starts.get(), targets.get(), reinterpret_cast<float4*>(features.get()),
                                   scores.get());
  finish();
  print_digest("scores", scores.read());
}
