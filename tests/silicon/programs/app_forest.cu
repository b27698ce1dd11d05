// Each sample walks down many decision trees. Argument: samples.
#include "common.h"

constexpr int kFeatures = 16, kTrees = 12, kNodes = 1023;

__global__ void classify(const float* samples, const int* features, const float* thresholds, float* scores, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float score = 0;
  for (int tree = 0; tree < kTrees; ++tree) {
    int node = 0;
    while (node < kNodes / 2) {
      const int at = tree * kNodes + node;
      node = 2 * node + (samples[i * kFeatures + features[at]] < thresholds[at] ? 1 : 2);
    }
    score += thresholds[tree * kNodes + node];
  }
  scores[i] = score;
}

int main(int argc, char** argv) {
  const int n = argument(argc, argv, 1, 60000);
  Buffer<float> samples(random_eighths(n * kFeatures, 1)), thresholds(random_eighths(kTrees * kNodes, 2)), scores(n);
  Buffer<int> features(random_integers<int>(kTrees * kNodes, kFeatures, 3));
  classify<<<(n + 127) / 128, 128>>>(samples.get(), features.get(), thresholds.get(), scores.get(), n);
  finish();
  print_digest("scores", scores.read());
}
